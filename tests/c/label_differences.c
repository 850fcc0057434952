// Tables of label offsets, which need no relocation in a shared library.
#include <stdio.h>

static int interpret(const char *code) {
    static const int steps[] = {&&stop - &&increment, &&increment - &&increment, &&twice - &&increment};
    int value = 0;
    goto *(&&increment + steps[*code++ - '0']);
stop: return value;
increment: value++; goto *(&&increment + steps[*code++ - '0']);
twice: value *= 2; goto *(&&increment + steps[*code++ - '0']);
}

struct entry { char tag; int narrow; long wide; void *address; int last; };

static int mixed(int which) {
    static struct entry table[] = {
        {'a', (char *)&&first - (char *)&&second, &&second - &&first, &&third, 7},
        {.last = &&third - &&first},
    };
    if (which == 0) goto *(&&second + table[0].narrow);
    if (which == 1) goto *(&&first + table[0].wide);
    if (which == 2) goto *table[0].address;
    goto *(&&first + table[1].last);
first: return table[0].tag;
second: return table[0].last;
third: return which;
}

// Labels that only lead to the same code still have addresses of their own.
static int decode(int which) {
    static void *const labels[] = {&&one, &&two, &&three, &&four};
    int found = -1;
    for (int i = 0; i < 4; i++) found = labels[i] == labels[which] ? i : found;
    goto *labels[which];
one: goto shared;
two: printf("two\n"); goto *labels[which + 1];
three: goto shared;
four: goto shared;
shared: printf("shared\n");
    return found;
}

int main(void) {
    for (int which = 0; which < 4; which++) printf("%d\n", decode(which));
    printf("%d\n", interpret("11212210"));
    for (int which = 0; which < 4; which++) printf("%d\n", mixed(which));
}
