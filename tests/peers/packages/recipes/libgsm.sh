build() {
  mkdir -p bin lib
  make CC="$CC" CCFLAGS="-c $FLAGS -DNeedFunctionPrototypes=1" all
}

check() {
  make CC="$CC" CCFLAGS="-c $FLAGS -DNeedFunctionPrototypes=1" addtst
}
