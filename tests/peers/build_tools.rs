//! make, ccache, distcc, CMake and Meson with `--isa` files.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::Duration;

use crate::support::{Sandbox, TDCC, corpus};

#[test]
fn make_and_ccache_notice_a_changed_record() {
    let sandbox = Sandbox::with(&[
        (
            "a.c",
            "#include <stddef.h>\n#include <stdio.h>\nint main(int n, char **v) { printf(\"%d \", __builtin_x86_bump(n)); }",
        ),
        (
            "my.td",
            "include \"step.td\"\ndef bump : CustomInstr<(outs GR32:$d), (ins GR32:$a), (add $a, Step)>;",
        ),
        ("Makefile", "CFLAGS = --isa=my.td -MD\na: a.o\n-include a.d\n"),
    ]);
    // ccache watches files directly only if they are not brand new.
    let script = "export CCACHE_DIR=$PWD/cache
        touch -d '-1 hour' a.c my.td
        for step in 1 100 1; do
          echo \"defvar Step = $step;\" >step.td
          touch -d '-1 minute' step.td; touch -cd '-2 minutes' a.o a
          sleep 1.1
          make -s CC=\"ccache $TDCC\" && ./a
        done
        ccache --print-stats | grep -E '^(direct_cache_hit|cache_miss)' | sort | xargs";
    assert_eq!(sandbox.shell(script).success(), "2 101 2 cache_miss 2 direct_cache_hit 1\n");
}

#[test]
fn cmake_and_meson_build_a_program_and_its_library() {
    let sandbox = Sandbox::with(&[
        ("my.td", "def bump : CustomInstr<(outs GR32:$d), (ins GR32:$a), (add $a, 7)>;"),
        ("b.c", "int b(int n) { return __builtin_x86_bump(n); }"),
        (
            "a.c",
            "#include <stdio.h>\nint b(int);\nint main(int n, char **v) { printf(\"%d \", b(n)); }",
        ),
        (
            "meson.build",
            "project('a', 'c')\nexecutable('a', 'a.c', link_with: library('b', 'b.c'))",
        ),
        ("c.cc", ""),
        (
            "CMakeLists.txt",
            "project(a)\nadd_library(b SHARED b.c)\nadd_executable(a a.c c.cc)\ntarget_link_libraries(a b)",
        ),
    ]);
    let script = "export CC=$TDCC CFLAGS=--isa=$PWD/my.td
        { meson setup one; ninja -C one; cmake -B two; make -C two; } >&2
        one/a; two/a";
    assert_eq!(sandbox.shell(script).success(), "8 8 ");
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // SIGTERM lets it end its workers.
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

#[test]
fn a_package_builds_through_distcc_with_records_that_the_server_lacks() {
    let record = "def rotate_xor : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (xor (shl $a, 8), $b)> \
        { let AutoSelect = 1; }";
    let (client, home) = (Sandbox::new(), Sandbox::new());
    // Started as root, the server runs as another user.
    home.shell("cp $TDCC tdcc; chmod 777 .; : >log; chmod 666 log").success();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut server = Command::new("distccd");
    server.args([
        "--daemon",
        "--no-detach",
        "--listen",
        "127.0.0.1",
        "--allow",
        "127.0.0.1",
        "--jobs",
        "4",
    ]);
    server
        .args(["--port", &port.to_string(), "--log-level", "info", "--log-file"])
        .arg(home.path("log"));
    // This is the one program that it may run.
    server
        .env("DISTCC_CMDLIST", home.write("allowed", format!("{}\n", home.path("tdcc").display())));
    let _server =
        Server(server.current_dir(home.path("")).env("TMPDIR", home.path("")).spawn().unwrap());
    let mut attempts = (0..300).inspect(|_| std::thread::sleep(Duration::from_millis(100)));
    assert!(
        attempts.any(|_| TcpStream::connect(("127.0.0.1", port)).is_ok()),
        "{}",
        home.read_text("log")
    );

    client.write("my.td", record);
    let script = format!(
        "cp -r '{}'/. .; mkdir bin state; ln -s '{TDCC}' bin/tdcc
        export PATH=$PWD/bin:$PATH DISTCC_HOSTS=127.0.0.1:{port}/4 DISTCC_FALLBACK=0 DISTCC_DIR=$PWD/state
        make -j4 CC='distcc tdcc' CFLAGS=\"$(dpkg-buildflags --get CFLAGS) --isa=my.td\" bzip2 test >&2
        tdcc dis bzip2",
        corpus::package("bzip2").display()
    );
    assert!(client.shell(&script).success().contains("rotate_xor"));
    assert_eq!(home.read_text("log").matches("COMPILE_OK").count(), 8, "{}", home.read_text("log"));
}
