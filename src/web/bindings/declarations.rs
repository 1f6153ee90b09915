//! JSON Schemas as TypeScript's interfaces and Python's typed dictionaries.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    TypeScript,
    Python,
}

/// Source text, in which each type comes before its first use.
pub struct Declarations<'a> {
    language: Language,
    schemas: &'a Map<String, Value>,
    declared: HashSet<&'a str>,
    text: String,
}

/// A key of an object. The variants of an enum are merged, so it may have several schemas.
#[derive(Default)]
struct Property<'a> {
    schemas: Vec<&'a Value>,
    is_required: bool,
}

impl<'a> Declarations<'a> {
    /// Declares the `schemas` with these `names`, and all that they refer to.
    pub fn of(
        language: Language,
        schemas: &'a Map<String, Value>,
        names: &'a [impl AsRef<str>],
    ) -> String {
        let mut all = Self { language, schemas, declared: HashSet::new(), text: String::new() };
        for name in names {
            all.declare(name.as_ref());
        }
        all.text
    }

    /// Gives the name that the type has in the source.
    fn declare(&mut self, key: &'a str) -> &'a str {
        // Generic types have names such as `Range_of_uint`.
        let (schema, name) = (&self.schemas[key], key.split('_').next().unwrap());
        if !self.declared.insert(key) {
            return name;
        }
        let (properties, comment) = (self.properties(schema), self.comment(schema, ""));
        let declaration = if properties.is_empty() {
            let union = self.union(&[schema], false, true);
            match self.language {
                Language::TypeScript => format!("\n{comment}export type {name} = {union};\n"),
                Language::Python => format!("\n\n{name}: TypeAlias = {union}\n{comment}"),
            }
        } else {
            let are_keywords = schema["keywords"] == true;
            let members: String =
                properties.iter().map(|(key, it)| self.member(key, it, are_keywords)).collect();
            match self.language {
                Language::TypeScript => {
                    format!("\n{comment}export interface {name} {{\n{members}}}\n")
                }
                Language::Python => {
                    let total = if are_keywords { ", total=False" } else { "" };
                    let comment = self.comment(schema, "    ");
                    format!("\n\nclass {name}(TypedDict{total}):\n{comment}\n{members}")
                }
            }
        };
        self.text += &declaration;
        name
    }

    fn properties(&self, schema: &'a Value) -> BTreeMap<&'a str, Property<'a>> {
        let inherited = reference(schema).map(|key| self.properties(&self.schemas[key]));
        let mut all = inherited.unwrap_or_default();
        for (key, own) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = list(&schema["required"]).iter().any(|it| it == key);
            all.insert(key, Property { schemas: vec![own], is_required });
        }
        let mut variants: Vec<_> = variants(schema).iter().map(|it| self.properties(it)).collect();
        // The map is never planar.
        variants.retain(|keys| self.language == Language::Python || !keys.contains_key("x"));
        for (key, property) in variants.iter().flatten() {
            let merged = all.entry(key).or_default();
            merged.schemas.extend(&property.schemas);
            merged.is_required =
                variants.iter().all(|keys| keys.get(key).is_some_and(|it| it.is_required));
        }
        all
    }

    fn member(&mut self, key: &str, property: &Property<'a>, is_keyword: bool) -> String {
        // A result leaves an optional key out, and never makes it null.
        let union = self.union(&property.schemas, is_keyword, property.is_required || is_keyword);
        let comment = |indent| match property.schemas[..] {
            [schema] => self.comment(schema, indent),
            _ => String::new(),
        };
        match (self.language, property.is_required || is_keyword) {
            (Language::TypeScript, true) => format!("{}  {key}: {union};\n", comment("  ")),
            (Language::TypeScript, false) => format!("{}  {key}?: {union};\n", comment("  ")),
            (Language::Python, true) => format!("    {key}: {union}\n{}", comment("    ")),
            (Language::Python, false) => {
                format!("    {key}: NotRequired[{union}]\n{}", comment("    "))
            }
        }
    }

    /// The type of a value that fits any of `schemas`.
    fn union(&mut self, schemas: &[&'a Value], is_keyword: bool, keeps_null: bool) -> String {
        let (mut literals, mut types, mut pending) = (Vec::new(), Vec::new(), schemas.to_vec());
        while !pending.is_empty() {
            let schema = pending.remove(0);
            let constants = schema.get("const").or(schema.get("enum")).map_or(&[][..], list);
            if !constants.is_empty() {
                literals.extend(constants.iter().map(Value::to_string));
            } else if let Some(key) = reference(schema) {
                types.push(self.declare(key).into());
            } else {
                pending.extend(variants(schema));
                for kind in list(&schema["type"]).iter().filter(|it| keeps_null || *it != "null") {
                    types.push(self.plain(kind.as_str().unwrap(), schema, is_keyword));
                }
            }
        }
        if self.language == Language::Python && !literals.is_empty() {
            literals = vec![format!("Literal[{}]", literals.join(", "))];
        }
        types.dedup();
        [literals, types].concat().join(" | ")
    }

    /// One of JSON's own types. Python's keywords take more than its results give.
    fn plain(&mut self, kind: &str, schema: &'a Value, is_keyword: bool) -> String {
        match (self.language, kind) {
            (_, "array") => return self.array(schema, is_keyword),
            (language, "object") => {
                let value = self.union(&[&schema["additionalProperties"]], false, true);
                return match language {
                    Language::TypeScript => format!("Record<string, {value}>"),
                    Language::Python => format!("dict[str, {value}]"),
                };
            }
            (Language::TypeScript, "integer") => "number",
            (Language::TypeScript, "number" | "string" | "boolean" | "null") => kind,
            (Language::Python, "string") if is_keyword && schema["format"] == "date-time" => {
                "datetime | str"
            }
            (Language::Python, "string") => "str",
            (Language::Python, "integer") => "int",
            (Language::Python, "number") => "float",
            (Language::Python, "boolean") => "bool",
            (Language::Python, "null") => "None",
            _ => panic!("cannot declare {schema}"),
        }
        .into()
    }

    fn array(&mut self, schema: &'a Value, is_keyword: bool) -> String {
        let items = list(schema.get("prefixItems").unwrap_or(&schema["items"]));
        let item = self.union(&items.iter().collect::<Vec<_>>(), false, true);
        let tuple =
            schema["maxItems"].as_u64().map(|count| vec![&*item; count as usize].join(", "));
        match (self.language, tuple) {
            (Language::TypeScript, Some(items)) => format!("[{items}]"),
            (Language::TypeScript, None) if item.contains('|') => format!("({item})[]"),
            (Language::TypeScript, None) => format!("{item}[]"),
            (Language::Python, Some(items)) => format!("tuple[{items}]"),
            (Language::Python, None) if is_keyword => format!("{item} | Sequence[{item}]"),
            (Language::Python, None) => format!("list[{item}]"),
        }
    }

    fn comment(&self, schema: &Value, indent: &str) -> String {
        let Some(words) = schema["description"].as_str() else { return String::new() };
        let words = words.replace("[`", "`").replace("`]", "`").replace('\n', " ");
        match self.language {
            Language::TypeScript => format!("{indent}/** {words} */\n"),
            Language::Python => format!("{indent}\"\"\"{words}\"\"\"\n"),
        }
    }
}

/// Schemas give one thing alone, and several as an array.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        value => std::slice::from_ref(value),
    }
}

fn variants(schema: &Value) -> &[Value] {
    list(schema.get("oneOf").unwrap_or(&schema["anyOf"]))
}

fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}
