/* Prints the Mac's model and the size of its memory. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/types.h>
#include <sys/sysctl.h>

int main(void) {
    char model[256];
    uint64_t memory;
    size_t model_size = sizeof model, memory_size = sizeof memory;
    if (sysctlbyname("hw.model", model, &model_size, NULL, 0) != 0 ||
        sysctlbyname("hw.memsize", &memory, &memory_size, NULL, 0) != 0) {
        perror("macinfo: sysctlbyname");
        return 1;
    }
    printf("%s\n%" PRIu64 "\n", model, memory);
    return 0;
}
