//! The classes of a program and the signatures of their members.

use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Void,
    /// One of Java's eight, by name.
    Primitive(&'static str),
    String,
    Object,
    Ints,
    /// The program's functional interface, whose method is interruptible.
    Step,
    Class(usize),
}

pub const INT: Type = Type::Primitive("int");
pub const LONG: Type = Type::Primitive("long");
pub const BOOLEAN: Type = Type::Primitive("boolean");

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Public,
    Protected,
    Package,
    Private,
}

#[derive(Default)]
pub struct Class {
    /// As source code writes it, such as `C1.C2`.
    pub name: String,
    /// The class whose source file holds this one.
    pub host: usize,
    pub in_library: bool,
    pub is_interface: bool,
    pub is_final: bool,
    pub superclass: Option<usize>,
    pub interface: Option<usize>,
    pub declares_run: bool,
}

pub struct Member {
    pub name: String,
    pub owner: usize,
    /// A method's is that of its result.
    pub ty: Type,
    pub access: Access,
    pub is_static: bool,
    pub is_final: bool,
}

pub struct Method {
    pub member: Member,
    pub parameters: Vec<Type>,
    pub interruptible: bool,
    pub is_abstract: bool,
}

/// Classes refer only to earlier ones in their declarations. The library's come first.
#[derive(Default)]
pub struct Plan {
    pub classes: Vec<Class>,
    pub fields: Vec<Member>,
    pub methods: Vec<Method>,
    pub has_lambdas: bool,
}

impl Plan {
    pub fn draw(dice: &Dice) -> Self {
        let mut plan = Self { has_lambdas: dice.percent(25), ..Self::default() };
        let interfaces = dice.of(&[0, 0, 1, 1, 2]);
        let count = interfaces + dice.of(&[1, 1, 2, 2, 3, 4]);
        let in_library = if dice.percent(60) { interfaces + 1 + dice.below(count - interfaces) } else { 0 };
        for index in 0..count {
            let mut class =
                Class { name: format!("C{index}"), host: index, in_library: index < in_library, ..Class::default() };
            class.is_interface = index < interfaces;
            if index <= interfaces {
                // So every interface has an implementation that is visible wherever it is.
                class.interface = index.checked_sub(1);
            } else {
                class.superclass =
                    dice.any((interfaces..index).filter(|&base| !plan.classes[base].is_final && dice.percent(70)));
                class.interface = dice.any((0..interfaces).filter(|_| dice.percent(40)));
                let host = plan.classes[index - 1].host;
                if index != in_library && dice.percent(35) {
                    (class.host, class.name) = (host, format!("C{host}.C{index}"));
                }
            }
            class.is_final = !class.is_interface && dice.percent(25);
            class.declares_run = !class.is_interface && (index == count - 1 || dice.percent(40));
            plan.classes.push(class);
        }
        for owner in interfaces..count {
            for _ in 0..1 + dice.below(3) {
                let mut field = plan.member(dice, format!("f{}", plan.fields.len()), owner);
                let link = dice.any((0..owner).filter(|_| owner > interfaces && dice.percent(50)));
                field.ty = link.map_or_else(|| plan.any_type(dice, 0), Type::Class);
                field.is_final = dice.percent(if link.is_some() { 70 } else { 15 });
                plan.fields.push(field);
            }
        }
        for index in 0..1 + dice.below(6) {
            let method = plan.method(dice, format!("m{index}"));
            plan.methods.push(method);
        }
        plan
    }

    fn member(&self, dice: &Dice, name: String, owner: usize) -> Member {
        use Access::*;
        let choices: &[_] = if self.classes[owner].is_interface {
            &[Public, Public, Public, Private]
        } else {
            &[Public, Public, Public, Protected, Package, Private]
        };
        Member { name, owner, ty: Type::Void, access: dice.of(choices), is_static: dice.percent(20), is_final: false }
    }

    fn method(&self, dice: &Dice, name: String) -> Method {
        let mut member = self.member(dice, name, dice.below(self.classes.len()));
        let in_interface = self.classes[member.owner].is_interface;
        let visible = self.visible_from(member.owner);
        member.is_final = !in_interface && dice.percent(15);
        if dice.percent(70) {
            member.ty = self.any_type(dice, visible);
        }
        let is_abstract = in_interface && !member.is_static && member.access == Access::Public && dice.percent(60);
        let parameters = (0..dice.of(&[0, 1, 1, 2, 3, 6])).map(|_| self.any_type(dice, visible)).collect();
        Method { member, parameters, interruptible: dice.percent(90), is_abstract }
    }

    /// A type of value that names none but the first `visible` classes.
    pub fn any_type(&self, dice: &Dice, visible: usize) -> Type {
        match dice.below(20) {
            0..6 => INT,
            6..13 => Type::Primitive(
                dice.of(&["long", "long", "double", "double", "float", "boolean", "byte", "char", "short"]),
            ),
            13..16 if visible > 0 => Type::Class(dice.below(visible)),
            16..18 if visible > 0 && self.has_lambdas => Type::Step,
            _ => dice.of(&[Type::String, Type::String, Type::Object, Type::Ints]),
        }
    }

    /// How many classes, from the first, this one's code may name.
    pub fn visible_from(&self, class: usize) -> usize {
        self.classes.iter().filter(|other| other.in_library || !self.classes[class].in_library).count()
    }

    pub fn extends(&self, class: usize, base: usize) -> bool {
        let Class { superclass, interface, .. } = &self.classes[class];
        class == base || superclass.iter().chain(interface).any(|&parent| self.extends(parent, base))
    }

    pub fn assignable(&self, from: Type, to: Type) -> bool {
        match (from, to) {
            (Type::Class(class), Type::Class(base)) => self.extends(class, base),
            (Type::Class(_) | Type::String, Type::Object) => true,
            _ => from == to,
        }
    }

    pub fn is_runnable(&self, class: usize) -> bool {
        self.classes[class].declares_run || self.classes[class].superclass.is_some_and(|base| self.is_runnable(base))
    }

    /// The classes among the first `visible` that can stand for this one.
    pub fn implementations(&self, base: usize, visible: usize) -> impl Iterator<Item = usize> {
        (0..visible).filter(move |&class| !self.classes[class].is_interface && self.extends(class, base))
    }

    pub fn name(&self, ty: Type) -> &str {
        match ty {
            Type::Void => "void",
            Type::Primitive(name) => name,
            Type::String => "String",
            Type::Object => "Object",
            Type::Ints => "int[]",
            Type::Step => "Step",
            Type::Class(class) => &self.classes[class].name,
        }
    }
}
