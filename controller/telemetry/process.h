/* The metrics of the build and of the process, under the names that dashboards expect. */
#pragma once

void process_metrics_collect(void);
