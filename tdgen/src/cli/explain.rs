//! `--explain`: where a record came from, and which line set each of its fields.

use crate::error::Result;
use crate::store::{Draft, Event, LayoutId, StepId, Store, Val};
use crate::{Error, Records};
use serde::Serialize;
use std::fmt;

#[derive(Serialize)]
struct Explanation<'a> {
    name: &'a str,
    kind: &'static str,
    /// From the outermost statement inwards.
    origin: Vec<Origin>,
    superclasses: Vec<&'a str>,
    fields: Vec<FieldOrigin<'a>>,
}

#[derive(Serialize)]
struct Origin {
    what: String,
    location: String,
    source: String,
}

#[derive(Serialize)]
struct FieldOrigin<'a> {
    name: &'a str,
    r#type: String,
    value: String,
    /// In the order that they took effect. All but the first set only some bits.
    set_at: Vec<Setting<'a>>,
}

#[derive(Serialize)]
struct Setting<'a> {
    location: String,
    class: Option<&'a str>,
}

pub fn report(records: &Records, name: &str, as_json: bool) -> Result<String> {
    let store = &records.store;
    let (kind, layout, ancestry, history, values) =
        match (records.get(name), store.find_class(name)) {
            (Some(record), _) => {
                let def = &store[record.def];
                ("def", def.layout, def.ancestry, def.history, &def.values[..])
            }
            (_, Some(class)) => {
                let Draft { layout, ancestry, history, ref values, .. } = store[class].body;
                ("class", layout, ancestry, history, &values[..])
            }
            _ => {
                let error = Error::new(format!("there is no record or class named `{name}`"));
                return Err(
                    error.with_suggestion(name, store.def_names().chain(store.class_names()))
                );
            }
        };
    let explanation = Explanation {
        name,
        kind,
        origin: origin(store, history, kind),
        superclasses: store[ancestry].all.iter().map(|&class| store.class_name(class)).collect(),
        fields: fields(store, layout, history, values),
    };
    Ok(if as_json { super::pretty_json(&explanation) } else { explanation.to_string() })
}

fn origin(store: &Store, history: StepId, kind: &str) -> Vec<Origin> {
    let mut chain = Vec::new();
    for step in store.steps_back(history) {
        let what = match step.event {
            Event::Expand { multiclass, .. } => {
                format!("multiclass {}", &store.symbols[multiclass])
            }
            Event::Iterate(name, value) => {
                format!("foreach {} = {}", &store.symbols[name], store.brief(value))
            }
            Event::Instance(class) => format!("the value {}<...>", store.class_name(class)),
            Event::Start => kind.to_owned(),
            Event::Inherit(_) | Event::Set(_) | Event::SetBits(_) => continue,
        };
        let place = store.sources.locate(step.pos);
        chain.push(Origin {
            what,
            location: place.to_string(),
            source: place.source_line().trim().to_owned(),
        });
        if let Event::Instance(_) = step.event {
            break;
        }
    }
    chain
}

fn fields<'a>(
    store: &'a Store,
    layout: LayoutId,
    history: StepId,
    values: &[Val],
) -> Vec<FieldOrigin<'a>> {
    let slots = store[layout].slots.iter().zip(values);
    let fields = slots.map(|(slot, &value)| {
        let settings =
            store.assignments(history, slot.name).into_iter().rev().map(|assignment| Setting {
                location: store.sources.locate(assignment.pos).to_string(),
                class: assignment.through.map(|(class, _)| store.class_name(class)),
            });
        let name = &store.symbols[slot.name];
        FieldOrigin {
            name,
            r#type: store.type_name(slot.ty),
            value: store.show(value),
            set_at: settings.collect(),
        }
    });
    fields.collect()
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {}\n\nComes from", self.kind, self.name)?;
        for Origin { what, location, source } in &self.origin {
            writeln!(f, "  {what}, at {location}\n      {source}")?;
        }
        if !self.superclasses.is_empty() {
            writeln!(f, "\nSuperclasses\n  {}", self.superclasses.join(" "))?;
        }
        if !self.fields.is_empty() {
            writeln!(f, "\nFields")?;
        }
        for field in &self.fields {
            writeln!(f, "  {} {} = {}", field.r#type, field.name, field.value)?;
            for (index, Setting { location, class }) in field.set_at.iter().enumerate() {
                let verb = if index == 0 { "set" } else { "bits set" };
                let class = class.map(|class| format!(", in class {class}")).unwrap_or_default();
                writeln!(f, "      {verb} at {location}{class}")?;
            }
        }
        Ok(())
    }
}
