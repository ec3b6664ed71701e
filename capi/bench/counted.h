/* `run` counts the instructions of each function that a benchmark reports, and divides them by its rounds. */
#include <stdio.h>

#define COUNTED __attribute__((noipa)) static
#define REPORT(function, rounds, label) printf("%s\t%ld\t%s\n", #function, (long)(rounds), label)
