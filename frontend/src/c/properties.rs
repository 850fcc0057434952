//! What the attributes of its declarations say about a symbol.

use std::sync::LazyLock;

use tdcc_ir::{CallDiagnostic, Inlining, StackProtector, Visibility};

/// The properties that hold text. They are rare, and every declarator copies the others.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// From an `asm` label.
    pub link_name: Option<String>,
    pub alias: Option<String>,
    pub section: Option<String>,
    /// Each as `name@VERSION`.
    pub versions: Vec<String>,
    /// The options of its `target` attributes.
    pub target: Vec<String>,
    pub call_diagnostic: Option<CallDiagnostic>,
    /// Why it may not be named.
    pub unavailable: Option<String>,
}

/// What attributes say about a symbol. Those of all its declarations add up.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    pub texts: Option<Box<Texts>>,
    pub visibility: Option<Visibility>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub common: Option<bool>,
    pub inlining: Inlining,
    /// 0 if none is asked for.
    pub align: u32,
    pub weak: bool,
    /// The alias is only a weak reference to its target.
    pub weak_reference: bool,
    pub used: bool,
    pub unused: bool,
    pub no_return: bool,
    pub cold: bool,
    pub returns_twice: bool,
    pub gnu_inline: bool,
    /// The linker keeps it too.
    pub retain: bool,
    pub strict_floats: bool,
    /// The alias is a function that gives the address.
    pub is_resolved: bool,
    pub nothrow: bool,
    pub naked: bool,
    pub no_cf_check: bool,
    pub no_vector_registers: bool,
    pub realigns_stack: bool,
    pub stack_protector: Option<StackProtector>,
    /// The arguments whose product is the size of what a function returns, counted from 0.
    pub alloc_size: Option<(u8, Option<u8>)>,
}

impl Texts {
    fn merge(&mut self, later: Texts) {
        self.link_name = later.link_name.or(self.link_name.take());
        self.alias = later.alias.or(self.alias.take());
        self.section = later.section.or(self.section.take());
        self.target.extend(later.target);
        self.versions.extend(later.versions);
        self.call_diagnostic = later.call_diagnostic.or(self.call_diagnostic.take());
        self.unavailable = later.unavailable.or(self.unavailable.take());
    }
}

impl Properties {
    pub fn texts(&self) -> &Texts {
        static NONE: LazyLock<Texts> = LazyLock::new(Texts::default);
        self.texts.as_deref().unwrap_or_else(|| &NONE)
    }

    pub fn texts_mut(&mut self) -> &mut Texts {
        self.texts.get_or_insert_default()
    }

    /// Adds what a later declaration says.
    pub fn merge(&mut self, later: Properties) {
        if let Some(texts) = later.texts {
            self.texts_mut().merge(*texts);
        }
        self.visibility = self.visibility.or(later.visibility);
        self.constructor = later.constructor.or(self.constructor);
        self.destructor = later.destructor.or(self.destructor);
        self.common = later.common.or(self.common);
        if matches!(self.inlining, Inlining::Auto | Inlining::Hint)
            && later.inlining != Inlining::Auto
        {
            self.inlining = later.inlining;
        }
        self.align = self.align.max(later.align);
        self.weak |= later.weak;
        self.weak_reference |= later.weak_reference;
        self.used |= later.used;
        self.unused |= later.unused;
        self.no_return |= later.no_return;
        self.cold |= later.cold;
        self.returns_twice |= later.returns_twice;
        self.gnu_inline |= later.gnu_inline;
        self.retain |= later.retain;
        self.strict_floats |= later.strict_floats;
        self.is_resolved |= later.is_resolved;
        self.nothrow |= later.nothrow;
        self.naked |= later.naked;
        self.no_cf_check |= later.no_cf_check;
        self.no_vector_registers |= later.no_vector_registers;
        self.realigns_stack |= later.realigns_stack;
        self.stack_protector = later.stack_protector.or(self.stack_protector);
        self.alloc_size = later.alloc_size.or(self.alloc_size);
    }

    /// What the attribute `copy` takes: all but what concerns names, linkage and inlining.
    pub fn copied(&self) -> Properties {
        let Texts { section, call_diagnostic, target, .. } = self.texts().clone();
        Properties {
            texts: Some(Box::new(Texts { section, call_diagnostic, target, ..Texts::default() })),
            visibility: None,
            weak: false,
            weak_reference: false,
            inlining: Inlining::Auto,
            gnu_inline: false,
            is_resolved: false,
            ..self.clone()
        }
    }
}
