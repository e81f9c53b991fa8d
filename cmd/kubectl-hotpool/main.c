#include "plugin/plugin.h"

int main(int argc, char *argv[]) {
    return plugin_main(argc, argv);
}
