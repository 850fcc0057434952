//! The examples of real extensions, each of which compares itself with plain C.

use crate::support::{Sandbox, files_in, repo};
use crate::{RUNNING_MODES, counts};

#[test]
fn each_agrees_with_plain_c_in_every_mode() {
    let sandbox = Sandbox::new();
    sandbox.shell(r#"cp "$REPO"/examples/extensions/* ."#).success();
    for path in files_in(repo("examples/extensions"), "td") {
        let isa = path.file_name().unwrap().to_str().unwrap();
        let program = &isa.replace(".td", ".c");
        let header = sandbox.tdcc(&["isa", "header", isa]).success();
        sandbox.write("isa.h", &header);
        assert_eq!(sandbox.cc_and_run(&["-O2", "-include", "isa.h", program]).success(), "ok\n");
        for mode in RUNNING_MODES {
            assert_eq!(
                sandbox.tdcc(&["run", "--isa", isa, "-O2", mode, program]).success(),
                "ok\n"
            );
        }
        let outcome =
            sandbox.tdcc(&["run", "--profile=json", "--isa", isa, "-include", "isa.h", program]);
        let used = counts(&outcome).into_keys().filter(|name| !name.contains(" in ")).count();
        let defined = header.matches("#define TDCC_HAS___builtin").count();
        assert_eq!(used, defined - 1, "{program} uses all but max_qb");
        assert_eq!(outcome.success(), "ok\n");
    }
}
