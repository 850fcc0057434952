build() {
  cd expat || exit
  ./buildconf.sh
  ./configure --disable-static --without-docbook
  make -k
}

check() {
  make -k -C expat check
}
