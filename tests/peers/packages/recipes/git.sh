build() {
  make -k CC="$CC" CFLAGS="$CFLAGS" CPPFLAGS="$CPPFLAGS" LDFLAGS="$LDFLAGS" NO_GETTEXT=1 NO_TCLTK=1
}

check() {
  make -k -C t
}
