/* The least that running programs can cost: spawn_floor WORKERS PROGRAM... */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    long room = strtol(arguments[1], NULL, 10);
    int failures = 0;
    int status;
    for (int i = 2; i < count; i++) {
        if (room)
            room--;
        else if (wait(&status) > 0)
            failures += status != 0;
        pid_t child;
        char *words[] = {arguments[i], NULL};
        failures += posix_spawn(&child, words[0], NULL, NULL, words, environ) != 0;
    }
    while (wait(&status) > 0)
        failures += status != 0;
    return failures != 0;
}
