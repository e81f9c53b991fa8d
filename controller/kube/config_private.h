/* Private to kube/: what a KubeConfig holds, and the steps that fill it. */
#pragma once

#include "base/json.h"
#include "kube/config.h"
#include "kube/data_or_file.h"

/* A credential plugin. */
typedef struct ExecConfig {
    char *api_version;
    char *install_hint;
    Json *arguments;   /* strings, the command first; NULL if there is no plugin */
    Json *environment; /* an object of strings */
} ExecConfig;

struct KubeConfig {
    char *server; /* without a final slash */
    char *namespace;
    char *server_name;
    char *proxy; /* as in HttpTransport */
    bool insecure;
    bool in_cluster;
    DataOrFile ca, certificate, key, token;
    ExecConfig exec;
};

/* Kubeconfig files are merged into one object, shaped
 * {current-context, clusters: {NAME: {...}}, contexts: {...}, users: {...}}, with absolute paths.
 * As in kubectl, the first file to define a name wins it whole. */
bool kubeconfig_merge(Json *merged, const char *text, size_t size, const char *directory,
                      Error *error);

/* Fills an empty config from one context of the merged files, or from the current one. */
bool kubeconfig_select(Json *merged, const char *context, KubeConfig *config, Error *error);

/* Takes the service account that is mounted in `directory`. */
bool kube_config_from_pod(KubeConfig *config, const char *directory, Error *error);
