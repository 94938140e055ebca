//! FeatureIDE's `model.xml`.

use palo_files::{Error, place};
use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{Constraint, DEEPEST_CONSTRAINT, Feature, Formula, Kind, Model, Place};

/// What may stand in a rule beside its formula.
const REMARKS: [&str; 4] = ["description", "graphics", "property", "tags"];

/// An element that has not ended.
enum Open {
    Model,
    Tree,
    Constraints,
    /// A feature, with the group of its children unless each has one of its own.
    Feature(usize, Option<usize>),
    /// A rule or an operator, with its operands so far and the depth of the deepest.
    Operator {
        tag: String,
        place: Place,
        operands: Vec<Formula>,
        depth: usize,
    },
}

struct XmlParser<'a> {
    reader: Reader<&'a [u8]>,
    model: Model,
    open: Vec<Open>,
}

pub(super) fn read(file: &str, text: &str) -> Result<Model, Error> {
    let mut parser = XmlParser { reader: Reader::from_str(text), model: Model::of_file(file), open: Vec::new() };
    parser.reader.config_mut().expand_empty_elements = true;
    let (mut line, mut counted) = (1, 0);
    loop {
        let offset = text.floor_char_boundary(parser.reader.buffer_position() as usize);
        (line, counted) = (line + place(&text[counted..offset], offset - counted).0 - 1, offset);
        let taken = match parser.reader.read_event() {
            Ok(Event::Start(element)) => parser.start(&element, Place { file: 0, line }),
            Ok(Event::End(_)) => parser.end(),
            Ok(Event::Eof) if parser.open.is_empty() => return Ok(parser.model),
            Ok(Event::Eof) => Err("the file ends inside an element; is it cut off?".to_owned()),
            Ok(_) => Ok(()),
            Err(cause) => Err(cause.to_string()),
        };
        taken.map_err(|cause| Error::new(file, cause).at(line))?;
    }
}

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>, String> {
    let found = element.try_get_attribute(name).map_err(|cause| cause.to_string())?;
    let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0)).transpose();
    Ok(value.map_err(|cause| cause.to_string())?.map(Into::into))
}

impl XmlParser<'_> {
    fn start(&mut self, element: &BytesStart, place: Place) -> Result<(), String> {
        let name = element.name();
        let tag: &str = name.as_ref();
        let operator = || Open::Operator { tag: tag.to_owned(), place, operands: Vec::new(), depth: 0 };
        let opened = match (self.open.last_mut(), tag) {
            (None, "featureModel" | "extendedFeatureModel") => Open::Model,
            (None, _) => return Err(format!("expected FeatureIDE's <featureModel>, but found <{tag}>")),
            (Some(Open::Model), "struct") => Open::Tree,
            (Some(Open::Model), "constraints") => Open::Constraints,
            (Some(Open::Model), "imports") => return Err("FeatureIDE's <imports> are not supported; use UVL's".into()),
            (Some(Open::Tree | Open::Feature(..)), "and" | "or" | "alt" | "feature") => self.feature(element, place)?,
            (Some(Open::Constraints), "rule") => operator(),
            (Some(Open::Operator { .. }), "conj" | "disj" | "not" | "imp" | "eq" | "atmost1") => operator(),
            (Some(Open::Operator { operands, .. }), "var") => {
                let text = self.reader.read_text(name).map_err(|cause| cause.to_string())?;
                operands.push(Formula::Feature(unescape(text.trim()).map_err(|cause| cause.to_string())?.into()));
                return Ok(());
            }
            (Some(Open::Operator { .. } | Open::Constraints), _) if !REMARKS.contains(&tag) => {
                return Err(format!("<{tag}> is not a known part of a constraint"));
            }
            (Some(Open::Tree | Open::Feature(..)), _) if !REMARKS.contains(&tag) && tag != "attribute" => {
                return Err(format!("<{tag}> is not a known kind of feature"));
            }
            _ => return self.reader.read_to_end(name).map(drop).map_err(|cause| cause.to_string()),
        };
        self.open.push(opened);
        Ok(())
    }

    fn feature(&mut self, element: &BytesStart, place: Place) -> Result<Open, String> {
        let name = attribute(element, "name")?.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        let is_mandatory = attribute(element, "mandatory")?.is_some_and(|value| value.eq_ignore_ascii_case("true"));
        // The mark counts only below `and`. FeatureIDE leaves it on the members of other groups, and ignores it there.
        let own = if is_mandatory { Kind::Mandatory } else { Kind::OPTIONAL };
        let group = match self.open.last() {
            Some(&Open::Feature(parent, shared)) => shared.or_else(|| Some(self.model.add_group(parent, own, place))),
            _ => None,
        };
        let number = self.model.add(Feature { name: name.ok_or("a feature has no name")?, place }, group)?;
        let kind = match element.name().as_ref() {
            "or" => Some(Kind::OR),
            "alt" => Some(Kind::ALTERNATIVE),
            _ => None,
        };
        Ok(Open::Feature(number, kind.map(|kind| self.model.add_group(number, kind, place))))
    }

    fn end(&mut self) -> Result<(), String> {
        let (tag, place, mut operands, depth) = match self.open.pop() {
            Some(Open::Operator { tag, place, operands, depth }) => (tag, place, operands, depth),
            Some(Open::Feature(_, Some(group))) if self.model.groups[group].members.is_empty() => {
                // A group without members is a leaf.
                self.model.groups[group].kind = Kind::OPTIONAL;
                return Ok(());
            }
            _ => return Ok(()),
        };
        let miscount = |wanted: &str| format!("<{tag}> needs {wanted}");
        let Some(Open::Operator { tag: outer, operands: siblings, depth: outer_depth, .. }) = self.open.last_mut()
        else {
            let [formula] = operands.try_into().map_err(|_| miscount("one formula"))?;
            let text = Formula::to_string(&formula);
            self.model.constraints.push(Constraint { formula, prefix: String::new(), text, place });
            return Ok(());
        };
        let formula = match &tag[..] {
            _ if operands.is_empty() => return Err(miscount("an operand")),
            // FeatureIDE nests a long run of one operator two at a time.
            "conj" | "disj" if *outer == tag => {
                if siblings.len() < operands.len() / 64 {
                    // Copying the long side at each level would take quadratic time, and order does not matter.
                    std::mem::swap(siblings, &mut operands);
                }
                siblings.extend(operands);
                *outer_depth = depth.max(*outer_depth);
                return Ok(());
            }
            "conj" => Formula::And(operands),
            "disj" => Formula::Or(operands),
            "atmost1" => Formula::AtMostOne(operands),
            "not" if operands.len() == 1 => Formula::Not(Box::new(operands.remove(0))),
            "not" => return Err(miscount("one operand")),
            "imp" => Formula::Implies(operands.try_into().map_err(|_| miscount("two operands"))?),
            _ => Formula::Iff(operands.try_into().map_err(|_| miscount("two operands"))?),
        };
        if depth == DEEPEST_CONSTRAINT {
            return Err(format!("a constraint nests more than {DEEPEST_CONSTRAINT} deep"));
        }
        siblings.push(formula);
        *outer_depth = (depth + 1).max(*outer_depth);
        Ok(())
    }
}
