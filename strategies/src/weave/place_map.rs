//! Writes the text that the runtime's `PlaceMap` reads. That class and `Location` describe the format.

use analyzer::{MethodRef, Recipe, Slot};
use classfile::{Constant, InvokeKind, Text, Type};
use indexmap::IndexSet;

use super::{
    Home, Plan, StateStore,
    plan::{Point, Via},
    trace::receiver_class,
};
use crate::{
    code::tag,
    source::{Binding, Level, Tail, Wait, class_in_map, counted_wait, kind_letter, places_of_point, unnumbered},
};

const END: char = '\u{1}';
const ABSENT: &str = "-";
/// A constant holds 65,535 bytes, and a character takes up to six.
const PIECE_LENGTH: usize = 10_000;

/// A value that only the method's own class can get at.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Given {
    Value(Via),
    /// The thread's counter with this number.
    Counter(usize),
}

pub(super) struct PlaceMap<'a> {
    plan: &'a Plan<'a>,
    /// The constants come first.
    pub given: IndexSet<Given>,
    constants: usize,
    methods: IndexSet<MethodRef>,
    levels: IndexSet<String>,
    records: String,
}

fn record<const N: usize>(fields: [&str; N]) -> String {
    fields.iter().flat_map(|field| field.chars().map(|c| if c == END { '?' } else { c }).chain([END])).collect()
}

fn flags<const N: usize>(flags: [(char, bool); N]) -> String {
    flags.into_iter().filter(|(_, is_set)| *is_set).map(|(letter, _)| letter).collect()
}

fn number_or_nothing(number: Option<usize>) -> String {
    number.map_or(String::new(), |number| number.to_string())
}

fn without_casts(recipe: &Recipe) -> &Recipe {
    if let Recipe::Cast(base, _) = recipe { without_casts(base) } else { recipe }
}

impl Plan<'_> {
    /// How a value of the source comes back at a point, if the method has it.
    fn via(&self, point: &Point, binding: &Binding) -> Option<Via> {
        match binding {
            Binding::Absent => None,
            Binding::Constant(constant) => Some(Via::Recipe(Recipe::Constant(constant.clone()))),
            Binding::Local(slot) => point.locals.iter().find(|(own, _)| own == slot).map(|(_, via)| via.clone()),
            Binding::Operand(depth) => {
                let own = depth.checked_sub(self.part.map_or(0, |part| part.operands_below))?;
                point.operands.get(usize::from(own)).cloned()
            }
        }
    }
}

impl<'a> PlaceMap<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let mut given = IndexSet::new();
        for point in &plan.points {
            let levels = places_of_point(&plan.body, &plan.body.code[point.index]).concat();
            let bindings = levels.iter().flat_map(|level| level.values.iter().chain([&level.receiver]));
            for via in bindings.filter_map(|binding| plan.via(point, binding)) {
                if let Via::Recipe(recipe) = &via
                    && let constant @ Recipe::Constant(Constant::String(_)) = without_casts(recipe)
                {
                    given.insert(Given::Value(Via::Recipe(constant.clone())));
                }
            }
        }
        let (methods, levels, records) = Default::default();
        Self { plan, constants: given.len(), given, methods, levels, records }
    }

    /// Adds the rows of a point. States must ascend. `callee` is its number in the trace form, or 0 for a yield.
    pub fn add(&mut self, point: &Point, state: i32, callee: usize) {
        let plan = self.plan;
        let op = &plan.body.code[point.index];
        let wait = counted_wait(&plan.body, op);
        let (receiver, stand_in) = match &point.call {
            Some(call) if call.kind != InvokeKind::Static => (
                call.receiver.as_ref().map_or("a".into(), |via| self.location(via)),
                self.stand_in(call.receiver.as_ref(), &receiver_class(plan, call)),
            ),
            _ => Default::default(),
        };
        let counter = match wait {
            Some(Wait::Run { counter, .. }) => format!("w{counter},{}", self.give(Given::Counter(*counter))),
            _ => String::new(),
        };
        let boxed = point.saves.iter().filter(|&&key| self.box_of(key).is_some()).collect::<Vec<_>>();
        let boxes: Vec<_> = boxed.into_iter().map(|&key| self.location(&Via::Saved(key))).collect();
        let places = places_of_point(&plan.body, op);
        for (levels, count) in places.iter().zip((0..places.len()).rev()) {
            let innermost = levels.iter().fold(None, |caller, level| Some(self.level(point, wait, level, caller)));
            self.records += &record([
                "R",
                &state.to_string(),
                &number_or_nothing(innermost),
                &flags([('g', op.guard.is_some())]),
                &callee.to_string(),
                &receiver,
                &stand_in,
                &counter,
                &count.to_string(),
                &boxes.join(" "),
            ]);
        }
    }

    /// The text, in pieces that each fit a constant. There is at least one.
    pub fn pieces(&self, has_state: bool) -> Vec<String> {
        let plan = self.plan;
        let (numbers, references) = plan.storage.overflow();
        let flags = flags([
            ('t', matches!(plan.store, StateStore::Thread(_))),
            ('s', has_state),
            ('f', plan.is_frameless()),
            ('o', plan.stores_owner()),
        ]);
        let [numbers, references, given, constants] =
            [numbers, references, self.given.len(), self.constants].map(|count| count.to_string());
        let header = record([&flags, &numbers, &references, &given, &constants]);
        let characters: Vec<_> = header.chars().chain(self.records.chars()).collect();
        characters.chunks(PIECE_LENGTH).map(String::from_iter).collect()
    }

    fn method(&mut self, method: &MethodRef) -> usize {
        let (number, is_new) = self.methods.insert_full(method.clone());
        if is_new {
            self.records += &record([
                "M",
                &class_in_map(&self.plan.class.name, &method.class.name),
                &method.name,
                &unnumbered(&format!("{}{}", method.name, method.descriptor)),
                method.class.source_file().as_deref().unwrap_or_default(),
            ]);
        }
        number
    }

    fn level(&mut self, point: &Point, wait: Option<&Wait>, level: &Level, caller: Option<usize>) -> usize {
        let (plan, suspension) = (self.plan, &level.suspension);
        let has_receiver = !suspension.method.is_static();
        let is_on_this = caller.is_none() && has_receiver && !plan.method.is_static();
        let receiver = if is_on_this { Some(Via::Recipe(Recipe::This)) } else { plan.via(point, &level.receiver) };
        let mut values = Vec::new();
        for (&(_, slot), binding) in suspension.values.iter().zip(&level.values) {
            let mut location = plan.via(point, binding).map_or(ABSENT.into(), |via| self.location(&via));
            if let Some(&Wait::Loop { counter, variable, counts_up }) = wait
                && *binding == Binding::Local(variable)
            {
                location += &format!(",{},{}", self.give(Given::Counter(counter)), if counts_up { 1 } else { -1 });
            }
            values.push(match slot {
                Slot::Local(slot) => format!("{slot} {location}"),
                Slot::Stack(depth) => format!("{} {location}", -1 - i32::from(depth)),
            });
        }
        let text = record([
            "L",
            &number_or_nothing(caller),
            &self.method(&suspension.method).to_string(),
            &suspension.line.to_string(),
            &suspension.place.map_or(String::new(), |place| format!("{place:x}")),
            &flags([
                ('h', suspension.is_hidden),
                ('i', has_receiver),
                ('n', suspension.needs_receiver),
                ('v', suspension.selects_callee),
                ('p', suspension.tail == Some(Tail::PassesResult)),
                ('d', suspension.tail == Some(Tail::DropsResult)),
            ]),
            &level.exact.as_ref().map_or(String::new(), |class| class_in_map(&plan.class.name, class)),
            &receiver.as_ref().map_or(String::new(), |via| self.location(via)),
            &receiver.map_or(String::new(), |via| self.stand_in(Some(&via), &suspension.method.class.name)),
            &suspension.values.iter().map(|&(kind, _)| kind_letter(kind)).collect::<String>(),
            &values.join(" "),
        ]);
        let (number, is_new) = self.levels.insert_full(text);
        if is_new {
            self.records += &self.levels[number];
        }
        number
    }

    /// A class whose objects are of the type `declared`, and fit the home of `receiver`.
    fn stand_in(&self, receiver: Option<&Via>, declared: &Text) -> String {
        let (plan, hierarchy) = (self.plan, self.plan.context.hierarchy);
        let is_narrower =
            |class: &Text| hierarchy.class(class).is_ok_and(|class| hierarchy.is_subtype(&class, declared));
        let wanted = match receiver {
            Some(Via::Saved(key)) if let Type::Object(class) = &plan.saved[*key].1 => Some(class),
            Some(Via::Recipe(Recipe::Cast(_, class))) => Some(class),
            _ => None,
        };
        let wanted = wanted.filter(|class| is_narrower(class)).unwrap_or(declared);
        class_in_map(&plan.class.name, plan.context.stand_in(wanted).as_ref().unwrap_or(wanted))
    }

    fn give(&mut self, value: Given) -> usize {
        self.given.insert_full(value).0
    }

    /// The type of a saved value, if that is in a box.
    fn box_of(&self, key: usize) -> Option<&'a Text> {
        let Type::Object(class) = &self.plan.saved[key].1 else { return None };
        self.plan.storage.boxed.contains(class).then_some(class)
    }

    fn location(&mut self, via: &Via) -> String {
        let key = match via {
            Via::Saved(key) => *key,
            Via::Recipe(recipe) => return self.recipe_location(without_casts(recipe)),
        };
        match (self.plan.storage.homes[key], self.box_of(key)) {
            (Home::Number(cell), _) if self.plan.saved[key].1.is_wide() => format!("j{cell}"),
            (Home::Number(cell), _) => format!("i{cell}"),
            (Home::Reference(cell), None) => format!("r{cell}"),
            (Home::Reference(cell), Some(class)) => {
                format!("b{cell},{},{}", self.give(Given::Value(via.clone())), tag(&[class]))
            }
            (Home::Field(index), _) => format!("f{index},{}", self.give(Given::Value(via.clone()))),
        }
    }

    fn recipe_location(&mut self, recipe: &Recipe) -> String {
        match recipe {
            Recipe::This => "t".into(),
            Recipe::Constant(Constant::Null) => "n".into(),
            Recipe::Constant(Constant::Int(value)) => format!("k{value}"),
            Recipe::Constant(Constant::Long(value)) => format!("k{value}"),
            Recipe::Constant(Constant::Float(bits)) => format!("k{}", *bits as i32),
            Recipe::Constant(Constant::Double(bits)) => format!("k{}", *bits as i64),
            Recipe::Constant(_) => format!("c{}", self.give(Given::Value(Via::Recipe(recipe.clone())))),
            Recipe::Field(..) | Recipe::Cast(..) => {
                format!("x{}", self.give(Given::Value(Via::Recipe(recipe.clone()))))
            }
        }
    }
}
