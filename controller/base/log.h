/* Levelled, structured logs on standard error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum LogLevel {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARN,
    LOG_LEVEL_ERROR,
} LogLevel;

typedef enum LogFormat {
    LOG_FORMAT_TEXT,
    LOG_FORMAT_JSON,
} LogFormat;

void log_configure(LogLevel level, LogFormat format);
bool log_enabled(LogLevel level);

/* A fixed message, then pairs of key and string: `LOG_INFO("worker parked", "pod", name)`.
 * Values are escaped, so they may be anyone's text. A pair whose value is NULL is left out. */
#define LOG_DEBUG(...) LOG_AT(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define LOG_INFO(...) LOG_AT(LOG_LEVEL_INFO, __VA_ARGS__)
#define LOG_WARN(...) LOG_AT(LOG_LEVEL_WARN, __VA_ARGS__)
#define LOG_ERROR(...) LOG_AT(LOG_LEVEL_ERROR, __VA_ARGS__)
#define LOG_AT(level, ...) \
    (log_enabled(level) ? log_write(level, (const char *const[]){__VA_ARGS__, NULL}) : (void)0)

void log_write(LogLevel level, const char *const words[]);
