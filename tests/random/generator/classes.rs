//! Writes out a plan's classes, and a `Main` that runs them.

use std::cell::Cell;

use super::{
    plan::{Access, Member, Method, Plan, Type},
    scope::Scope,
};
use crate::{
    dice::Dice,
    program::{file, optional},
};

pub fn files(plan: &Plan, dice: &Dice, package: &str) -> String {
    let names = Cell::new(0);
    let scope = |class| Scope {
        plan,
        dice,
        names: &names,
        class,
        has_this: true,
        may_yield: true,
        first_callee: 0,
        result: Some(Type::Void),
        variables: Vec::new(),
        loop_labels: Vec::new(),
        depth: dice.of(&[1, 2, 2, 3]),
    };
    let has_library = plan.classes[0].in_library;
    let source = |name: &str, in_library: bool, text: &str| {
        let own = if in_library { format!("{package}.lib") } else { package.to_owned() };
        let library =
            if has_library && !in_library { optional(&format!("import {package}.lib.*; ")) } else { String::new() };
        let head = format!(
            "package {own}; {library}import org.serialthreads.*; import org.serialthreads.context.*; import support.*;"
        );
        file(&format!("{}/{name}", own.replace('.', "/")), &format!("{head}\n{text}"))
    };
    let mut text = source("Main", false, &main(plan, dice));
    if plan.has_lambdas {
        text += &source("Step", has_library, "public interface Step {\n@Interruptible double apply(int x);\n}\n");
    }
    for (host, class) in plan.classes.iter().enumerate().filter(|(index, class)| class.host == *index) {
        let guests = (host + 1..plan.classes.len()).filter(|&guest| plan.classes[guest].host == host);
        let nested: String =
            guests.map(|guest| optional(&format!("public static {}}}\n", declaration(guest, &scope)))).collect();
        text += &source(&class.name, class.in_library, &format!("public {}{nested}}}\n", declaration(host, &scope)));
    }
    text
}

/// A class from its modifiers on, without its last brace.
fn declaration<'a>(index: usize, scope: &impl Fn(usize) -> Scope<'a>) -> String {
    let Scope { plan, dice, .. } = scope(index);
    let class = &plan.classes[index];
    let base = |keyword, base: Option<usize>| {
        base.map_or_else(String::new, |base| format!(" {keyword} {}", plan.classes[base].name))
    };
    let mut text = if class.is_interface {
        let field = if dice.percent(30) { format!("int LOADED{index} = Log.echo({index});\n") } else { String::new() };
        format!("interface C{index}{} {{\n{}", base("extends", class.interface), optional(&field))
    } else {
        let runnable = match (class.declares_run, class.interface) {
            (true, Some(_)) => ", IRunnable",
            (true, None) => " implements IRunnable",
            _ => "",
        };
        let (superclass, interface) = (base("extends", class.superclass), base("implements", class.interface));
        format!(
            "{}class C{index}{superclass}{interface}{runnable} {{\n{}",
            word(class.is_final, "final "),
            state(&scope(index))
        )
    };
    for (position, method) in plan.methods.iter().enumerate() {
        let Member { owner, is_static, is_final, access, .. } = method.member;
        let overridable =
            !is_static && !is_final && plan.extends(index, owner) && (access != Access::Private || !class.is_interface);
        let required =
            method.is_abstract && !class.is_interface && class.interface.is_some_and(|own| plan.extends(own, owner));
        if owner == index || required || overridable && dice.percent(50) {
            text += &optional(&definition(
                method,
                Scope { first_callee: position + 1, has_this: !is_static, ..scope(index) },
            ));
        }
    }
    if class.declares_run {
        text += &optional(&format!("@Interruptible public void run() {{\n{}}}\n", run(scope(index))));
    }
    text
}

fn word(present: bool, word: &str) -> &str {
    if present { word } else { "" }
}

fn modifiers(member: &Member) -> String {
    let access = ["public ", "protected ", "", "private "][member.access as usize];
    [access, word(member.is_static, "static "), word(member.is_final, "final ")].concat()
}

/// The fields, initialisers and constructor.
fn state(scope: &Scope) -> String {
    let Scope { plan, dice, class, .. } = *scope;
    let mut text = String::new();
    if dice.percent(50) {
        let failure = word(dice.percent(3), "if (Log.toss()) throw new IllegalStateException(); ");
        text += &optional(&format!("static {{ Log.value(\"C{class}\"); {failure}}}\n"));
    }
    for field in plan.fields.iter().filter(|field| field.owner == class) {
        let value = match field.ty {
            Type::Class(base) => match dice.any(plan.implementations(base, class).filter(|_| dice.percent(97))) {
                Some(earlier) => format!("{}.shared()", plan.classes[earlier].name),
                None => "null".into(),
            },
            ty => scope.constant(ty),
        };
        text += &optional(&format!("{}{} {} = {value};\n", modifiers(field), plan.name(field.ty), field.name));
    }
    let call = word(plan.classes[class].superclass.is_some(), "super(id); ");
    text += &format!("public C{class}(int id) {{ {call}{}}}\n", optional("Log.value(id); "));
    let shared = format!("shared{class}");
    text + &optional(&format!(
        "public static C{class} {shared};\npublic static C{class} shared() {{ return {shared} != null ? {shared} : ({shared} = new C{class}(0)); }}\n"
    ))
}

fn definition(method: &Method, mut scope: Scope) -> String {
    let Scope { plan, dice, class, .. } = scope;
    let (member, in_interface) = (&method.member, plan.classes[class].is_interface);
    let overrides = member.owner != class;
    // A narrower result makes javac add a bridge. Only a final class can be sure that no subclass widens it again.
    let result =
        if overrides && member.ty == Type::Object && plan.classes[class].is_final { Type::String } else { member.ty };
    (scope.may_yield, scope.result) = (method.interruptible, Some(result));
    let names: Vec<_> = method.parameters.iter().map(|&ty| scope.declare(ty, dice.percent(40))).collect();
    let parameters: Vec<_> =
        method.parameters.iter().zip(&names).map(|(&ty, name)| format!("{} {name}", plan.name(ty))).collect();
    let has_body = overrides || !method.is_abstract;
    let head = format!(
        "{}{}{}{} {}({})",
        word(method.interruptible, "@Interruptible "),
        if overrides { "public ".into() } else { modifiers(member) },
        word(
            in_interface && has_body && (overrides || !member.is_static && member.access == Access::Public),
            "default "
        ),
        plan.name(result),
        member.name,
        parameters.join(", ")
    );
    if !has_body {
        return head + ";\n";
    }
    let inherited = plan.classes[class].superclass.is_some_and(|base| plan.extends(base, member.owner));
    let calls_super = inherited && matches!(member.access, Access::Public | Access::Protected) && dice.percent(50);
    let super_call = optional(word(calls_super, &format!("super.{}({});\n", member.name, names.join(", "))));
    format!("{head} {{\n{super_call}{}}}\n", scope.body(result))
}

fn run(mut scope: Scope) -> String {
    let Scope { plan, dice, class, .. } = scope;
    let inherited = plan.classes[class].superclass.is_some_and(|base| plan.is_runnable(base));
    let mut text = optional(word(inherited && dice.percent(30), "super.run();\n")) + &scope.statements(2);
    scope.depth = 2;
    let calls = (0..3).filter_map(|_| scope.call(|_| true, Type::Void));
    let calls: String = calls.map(|call| optional(&(call + ";\n"))).collect();
    text += &match dice.below(3) {
        0 => calls + &optional(&scope.block()),
        _ => optional(&format!("while (true) {{\n{calls}{}Pause.next();\n}}\n", optional(&scope.block()))),
    };
    text
}

fn main(plan: &Plan, dice: &Dice) -> String {
    let mut set_up = String::new();
    let count = plan.classes.len();
    // The library's code meets subclasses that it cannot name.
    for base in (0..count).filter(|&base| !plan.classes[base].is_interface) {
        if let Some(class) =
            dice.any(plan.implementations(base, count).filter(|&class| class != base && dice.percent(40)))
        {
            set_up += &optional(&format!(
                "{}.shared{base} = new {}(9);\n",
                plan.classes[base].name, plan.classes[class].name
            ));
        }
    }
    let threads = (0..1 + dice.below(3)).filter_map(|_| dice.any((0..count).filter(|&class| plan.is_runnable(class))));
    let threads: Vec<_> = threads.map(|class| plan.classes[class].name.as_str()).collect();
    let mut steps = String::new();
    if dice.percent(65) {
        let others: String = threads[1..].iter().map(|name| optional(&format!(", new {name}(2)"))).collect();
        steps = format!("Log.execute(new {}(1){others});\n", threads[0]);
    } else {
        for (index, &name) in threads.iter().enumerate() {
            set_up += &optional(&format!("{} t{index} = new {name}({index});\n", dice.of(&[name, "IRunnable"])));
            // The oracle cannot suspend a direct call.
            steps += &optional(&format!(
                "try {{ if (!Log.stepOnOracle(t{index})) t{index}.run(); }} catch (Throwable e) {{ Log.ended(e); }}\n"
            ));
        }
        steps = format!("while (Log.nextRound()) {{\n{steps}}}\n");
    }
    let annotation = word(steps.starts_with("while"), "@Executor ");
    format!(
        "public class Main implements Runnable {{\npublic void run() {{ go(); }}\n{annotation}void go() {{\n{set_up}{steps}}}\n}}\n"
    )
}
