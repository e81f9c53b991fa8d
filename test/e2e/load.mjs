// Usage: node - URL CLIENTS. Each client acquires, queries, renews and releases, over and over, and
// retries nothing. SIGTERM, or five minutes, ends the run with a line of JSON.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [org, clients] = process.argv.slice(2);
const token = readFileSync("/var/run/hotpool/token", "utf8");
const report = { sessions: 0, errors: [] };
let deadline = Date.now() + 300_000;
process.on("SIGTERM", () => (deadline = 0));
console.log(process.pid);

async function call(method, url, bearer, body) {
  const response = await fetch(url, { method, body, headers: { authorization: `Bearer ${bearer}` } });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${response.status} ${text}`);
  return text && JSON.parse(text);
}

async function client() {
  while (Date.now() < deadline) {
    try {
      const session = await call("POST", `${org}/sessions`, token);
      await call("POST", `http://${session.address}/query`, session.token, '{"sql": "select 1"}');
      await call("POST", `${org}/sessions/${session.id}/renew`, token);
      await call("DELETE", `${org}/sessions/${session.id}`, token);
      report.sessions++;
    } catch (error) {
      report.errors.push(`${new Date().toISOString()} ${error.message} ${error.cause ?? ""}`);
      await sleep(100);
    }
  }
}

await Promise.all(Array.from({ length: Number(clients) }, client));
console.log(JSON.stringify(report));
