//! Lua, zlib and SQLite, unchanged, behave as gcc's builds of them do.

use crate::support::corpus::{self, Project};
use crate::support::{LEVELS, Outcome, Sandbox, TDCC, repo};

fn check(project: Project) {
    project.assert_behaves_as_with_gcc(|level, folder| {
        project.build(&[TDCC, level, "--verify"], folder)
    });
}

#[test]
fn lua() {
    check(corpus::lua());
}

#[test]
fn zlib() {
    check(corpus::zlib());
}

#[test]
fn sqlite_speedtest() {
    check(corpus::sqlite());
}

#[test]
fn sqlite_shell() {
    let mut shell = corpus::sqlite();
    shell.sources[1] = corpus::package("sqlite3").join("shell.c");
    shell.flags.push("-DSQLITE_ENABLE_MATH_FUNCTIONS".into());
    let output = |compiler: &[&str]| {
        let folder = Sandbox::new();
        let script = std::fs::File::open(repo("tests/peers/session.sql")).unwrap();
        let program = shell.build(compiler, &folder.path(""));
        Outcome::of(folder.command(program).args(["-bail", "test.db"]).stdin(script)).success()
    };
    let expected = output(&["gcc"]);
    assert!(expected.ends_with("ok\n"), "{expected}");
    for level in LEVELS {
        assert_eq!(output(&[TDCC, level]), expected, "{level}");
    }
}

/// Runs a shell script in a copy of a package.
fn in_copy_of(package: &str, script: &str) -> String {
    let root = corpus::package(package);
    Sandbox::new().shell(&format!("cp -r '{}'/. .\n{script}", root.display())).success()
}

#[test]
fn zlib_configures_and_passes_its_own_tests() {
    for level in LEVELS {
        let log =
            in_copy_of("zlib", &format!("CC=$TDCC CFLAGS={level} ./configure; make -j4 test"));
        assert!(log.contains("zlib test OK") && log.contains("zlib shared test OK"), "{log}");
    }
}

#[test]
fn zlib_builds_with_cmake() {
    // Debian leaves out the Windows files, one of which the build names.
    let script = "mkdir -p win32; touch win32/zlib1.rc
        cmake -B out -DCMAKE_C_COMPILER=$TDCC -DCMAKE_BUILD_TYPE=RelWithDebInfo
        cmake --build out -j4; cd out; ctest";
    assert!(in_copy_of("zlib", script).contains("100% tests passed"));
}

#[test]
fn lua_builds_with_its_makefile_and_loads_a_module() {
    let script = r#"make -s -j4 -C src linux CC="$TDCC -std=gnu99"
        echo '#include "lua.h"
        int luaopen_answer(lua_State *L) { lua_pushinteger(L, 42); return 1; }' > answer.c
        $TDCC -shared -fPIC -Isrc answer.c -o answer.so
        src/lua -e 'print((require "answer"))'"#;
    assert!(in_copy_of("lua5.4", script).ends_with("42\n"));
}

#[test]
fn sqlite_builds_with_autoconf_and_libtool() {
    let script =
        "cp sqlite_cfg.h by-gcc.h; CC=$TDCC ./configure --disable-tcl; diff sqlite_cfg.h by-gcc.h
        make -j2 libsqlite3.la; $TDCC shell.c .libs/libsqlite3.so -o shell
        LD_LIBRARY_PATH=.libs ./shell :memory: 'select 6 * 7'";
    assert!(in_copy_of("sqlite3", script).ends_with("42\n"));
}
