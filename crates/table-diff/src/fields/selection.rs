use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{FieldPath, Key};
use crate::json::{self, Member};
use crate::row::{Builder, Encoded, Row, render};
use crate::table::Stored;
use crate::{Error, Result};

/// Says whether the fields at and below a path are compared. The longest path decides.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Rule {
    pub(crate) path: FieldPath,
    pub(crate) compared: bool,
}

/// The part of each row that is compared, and that a repair may change.
#[derive(Debug)]
pub(crate) struct Selection {
    rules: Vec<Rule>,
    compared: Node,
    /// With the key, as a put carries it.
    carried: Node,
    /// All but the key and what is compared.
    others: Node,
    /// Whether the key itself is compared, so that it matters whether a row exists at all.
    covers_key: bool,
}

#[derive(Debug, Default, PartialEq)]
struct Node {
    is_included: bool,
    children: BTreeMap<Vec<u8>, Node>,
}

impl Selection {
    /// What `-columns` means for a table with these `families`.
    pub(crate) fn of_columns(
        columns: &[FieldPath],
        families: &[FieldPath],
        exclude_embedded_families: bool,
        key: &Key,
    ) -> Self {
        let rule = |path: &FieldPath, compared| Rule { path: path.clone(), compared };
        let is_in_a_column = |path: &FieldPath| {
            let mut named = columns.iter().filter(|column| !column.names().is_empty());
            named.any(|column| path.names().starts_with(column.names()))
        };
        let left_out = families.iter().filter(|family| {
            !columns.contains(family) && (exclude_embedded_families || !is_in_a_column(family))
        });
        let mut rules: Vec<_> = left_out.map(|family| rule(family, false)).collect();
        let is_everything = rules.is_empty() && columns.contains(&FieldPath::default());
        if !is_everything {
            let unlisted = key.fields().iter().filter(|field| !columns.contains(field));
            rules.extend(unlisted.map(|field| rule(field, false)));
        }
        rules.extend(columns.iter().map(|column| rule(column, true)));
        Self::new(rules, key)
    }

    pub(crate) fn new(rules: Vec<Rule>, key: &Key) -> Self {
        let listed = || rules.iter().map(|rule| (&rule.path, rule.compared));
        let key_as = |is_included| key.fields().iter().map(move |path| (path, is_included));
        let inverted = listed().map(|(path, compared)| (path, !compared));
        let compared = Node::new(false, listed());
        Self {
            covers_key: key.fields().iter().any(|path| compared.includes(path)),
            compared,
            carried: Node::new(false, listed().chain(key_as(true))),
            others: Node::new(true, inverted.chain(key_as(false))),
            rules,
        }
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Whether both compare the same fields, however their rules say it.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.compared == other.compared
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.compared.is_included && self.compared.children.is_empty()
    }

    pub(crate) fn includes(&self, path: &FieldPath) -> bool {
        self.compared.includes(path)
    }

    /// The compared fields of `row`, which are built in `scratch` unless they are all of it.
    pub(crate) fn project<'a>(
        &self,
        row: Encoded<'a>,
        scratch: &'a mut Builder,
    ) -> Result<Encoded<'a>> {
        if self.is_everything() {
            return Ok(row);
        }
        scratch.clear();
        self.compared.project(row, scratch)?;
        Ok(scratch.encoded())
    }

    /// Whether a row with this projection is as good as absent. In a table with `fixed_columns`
    /// no field can be absent, and null stands in for that.
    pub(crate) fn is_vacant(&self, projection: Encoded<'_>, fixed_columns: bool) -> bool {
        !self.covers_key && is_blank(projection, fixed_columns)
    }

    /// Appends the JSON of a put for `row`. Its `projection`, if at hand, may save work.
    #[inline]
    pub(crate) fn carry(
        &self,
        row: Stored<'_>,
        projection: Option<Encoded<'_>>,
        json: &mut Vec<u8>,
    ) -> Result<()> {
        match projection.filter(|_| self.is_everything() && !row.encoding.keeps_spelling()) {
            Some(whole) => render(whole.value(), json),
            None => {
                let whole = row.json()?;
                json::compact(&self.carried.splice(None, Some(&whole))?.unwrap_or_default(), json);
            }
        }
        Ok(())
    }

    /// The JSON of `old` once its compared fields are those of `new`, or `None` if no row is left.
    pub(crate) fn apply(&self, old: &[u8], new: Option<&[u8]>) -> Result<Option<Vec<u8>>> {
        if new.is_none() && (self.covers_key || !self.has_other_fields(old)?) {
            return Ok(None);
        }
        Ok(self.compared.splice(Some(old), new)?.map(Cow::into_owned))
    }

    fn has_other_fields(&self, row: &[u8]) -> Result<bool> {
        let row: Row = String::from_utf8_lossy(row).parse()?;
        self.others.project(row.encoded(), &mut Builder::default())
    }
}

fn is_blank(map: Encoded<'_>, nulls_too: bool) -> bool {
    let is_blank = |value: Encoded<'_>| nulls_too && (value.is_null() || is_blank(value, true));
    map.fields().is_some_and(|fields| fields.encoded().all(|(_, value)| is_blank(value)))
}

impl Node {
    /// Of two rules for one path, the later holds.
    fn new<'a>(is_included: bool, rules: impl Iterator<Item = (&'a FieldPath, bool)>) -> Self {
        let mut root = Self { is_included, ..Self::default() };
        // In this order a path comes before those below it, which then inherit from it.
        for (path, is_included) in rules.collect::<BTreeMap<_, _>>() {
            let node = path.names().iter().fold(&mut root, |node, name| {
                let inherited = node.leaf();
                node.children.entry(name.clone().into_bytes()).or_insert(inherited)
            });
            node.is_included = is_included;
        }
        root.prune();
        root
    }

    fn leaf(&self) -> Self {
        Self { is_included: self.is_included, ..Self::default() }
    }

    fn prune(&mut self) {
        self.children.retain(|_, child| {
            child.prune();
            child.is_included != self.is_included || !child.children.is_empty()
        });
    }

    fn includes(&self, path: &FieldPath) -> bool {
        let mut names = path.names().iter();
        let nodes =
            std::iter::successors(Some(self), |node| node.children.get(names.next()?.as_bytes()));
        nodes.last().is_some_and(|node| node.is_included)
    }

    /// Writes the included fields of `map` as a map, and says whether there are any.
    fn project(&self, map: Encoded<'_>, output: &mut Builder) -> Result<bool> {
        let (open, leaf, mut has_fields) = (output.begin_map(), self.leaf(), false);
        for (name, value) in map.fields().unwrap_or_default().encoded() {
            let child = self.children.get(name).unwrap_or(&leaf);
            if !child.children.is_empty() && value.fields().is_some() {
                output.name(name);
                if !child.project(value, output)? {
                    output.drop_field();
                    continue;
                }
            } else if child.is_included {
                output.name(name);
                output.copy(value);
            } else {
                continue;
            }
            has_fields = true;
        }
        output.end_plain_map(open)?;
        Ok(has_fields)
    }

    /// The included parts of `new` with the other parts of `old`, each as it was written.
    fn splice<'a>(
        &self,
        old: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        let whole = if self.is_included { new } else { old };
        if self.children.is_empty() {
            return Ok(whole.map(Cow::Borrowed));
        }
        let [old_members, new_members] = [old, new].map(|text| text.and_then(plain_members));
        let is_scalar = whole.is_some()
            && if self.is_included { new_members.is_none() } else { old_members.is_none() };
        let mut new_members: BTreeMap<_, _> = (new_members.into_iter().flatten().enumerate())
            .map(|(position, member)| (json::unescape(member.0), (position, member)))
            .collect();
        let mut pairs = Vec::new();
        for (name, old) in old_members.into_iter().flatten() {
            let new = new_members.remove(&json::unescape(name)).map(|(_, (_, value))| value);
            pairs.push((name, Some(old), new));
        }
        let mut added: Vec<_> = new_members.into_values().collect();
        added.sort_unstable_by_key(|(position, _)| *position);
        pairs.extend(added.into_iter().map(|(_, (name, new))| (name, None, Some(new))));

        let (leaf, mut members) = (self.leaf(), Vec::new());
        for (name, old, new) in pairs {
            let child = self.children.get(&*json::unescape(name)).unwrap_or(&leaf);
            members.extend(child.splice(old, new)?.map(|value| Member { name, value }));
        }
        match whole {
            None if members.is_empty() => Ok(None),
            Some(scalar) if is_scalar && members.is_empty() => Ok(Some(scalar.into())),
            Some(scalar) if is_scalar && (self.is_included || scalar != b"null") => {
                let reason = "it would overwrite a field that was not compared";
                Err(Error::BadRow(reason.to_owned()))
            }
            _ => Ok(Some(json::write_object(&members).into())),
        }
    }
}

/// The fields of `text`, if it is an object that does not stand for a tagged value.
fn plain_members(text: &[u8]) -> Option<Vec<(&[u8], &[u8])>> {
    let members = json::members(text)?;
    let is_map = || String::from_utf8_lossy(text).parse::<Row>().is_ok();
    (members.len() != 1 || is_map()).then_some(members)
}
