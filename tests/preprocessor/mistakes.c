#define TWO(a, b) a + b
uint32 total; // error
int reads_total(void) { return total; }
struct point { int x; flaot y; int z; }; // error
int reads_point(struct point *p) { return p->x + p->z; }
struct point origin;
typedef struct { int size; nothing *data; } List; // error
List *make_list(int size);
enum color { RED, GREEN = blue, BLACK }; // error
int dark = BLACK;
int table[] = {1, 2,, 3}; // error
int no_semicolon // error
int after_it = oops; // error
int header(missing a, int b) { // error
    return a + b + unseen;
}
} // error

int statements(int n, int *p) {
    int sum = cuont; // error
    sum += cuont;
    n = n + ; // error
    n++ // error
    n = n.member; // error
    for (int i = 0; i < limit; i++) { // error
        n += i;
    }
    if (n = ) n++; else n--; // error
    while (n) {
        *n = 1; // error
        break;
    }
    continue; // error
    switch (n) {
    case 1: break;
    case 1: break; // error
    case 2: n = ({ int inner = p.w; inner; }); break; // error
    default: goto end;
    }
    n = TWO(1, 2, 3); // error
    size_t length = 3; // error
    n = length;
    statements(1; // error
    n = 1 @ 2; // error
end:
    return n;
}

int again(void) { return cuont; } // error
#if 1 + // error
#endif
int last(void) {
    return 1 +; // error
}
