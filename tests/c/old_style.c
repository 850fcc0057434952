// flags: -std=gnu89 -fcommon -funsigned-char
// C as it was: implicit int, undeclared functions, old-style definitions and GNU's inline.
int restrict = 3;
static count;
shared; shared;

int declared(char, float);
double half();

mixed(c, f, s, untyped, array) char c; float f; register short s; int array[]; {
    return c + (int)(f * 2) + s + untyped + array[1];
}

declared(c, f) char c; float f; { return c + f; }
extern inline replaced() { return 1; }
replaced() { return 1; }
inline emitted() { return 2; }

main() {
    int array[2];
    char *text = malloc(10);
    array[1] = 1000;
    strcpy(text, "old");
    printf("%d %d %g\n", mixed(300, 1.5, 70000, 5, array), declared(200, 2), half(3.0f));
    printf("%s %d %d %d %d %g\n", text, later(restrict), replaced() + emitted(), count + shared, '\377', floor(2.5));
    nothing();
    return 0;
}

double half(x) float x; { return x / 2; }
later(x) { return x + 1; }
void nothing() { return; }
