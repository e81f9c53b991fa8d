# The leader never deletes a WorkerRequest.
s/plan_add(plan, &(Step){.kind = STEP_DROP, .request = request});/(void)plan, (void)request;/
