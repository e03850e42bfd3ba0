//! The code that steps threads: `Main`, `@Executor` loops, and executors inside threads.

use super::{
    classes::word,
    plan::{Driver, INT, LONG, Plan, Type},
    scope::Scope,
};
use crate::{
    dice::Dice,
    features::Feature::*,
    layer::Layer,
    program::{optional, step},
};

pub fn main(plan: &Plan, dice: &Dice) -> String {
    let features = &plan.features;
    let visible = plan.visible_from(Layer::Application);
    let mut set_up = String::new();
    let settings = [
        (LongRuns, "allowLongRuns"),
        (TopFrames, "showTopFrames"),
        (ExactMethodNames, "showExactMethodNames"),
        (NullMessages, "showNullMessages"),
    ];
    for (feature, method) in settings {
        set_up += &optional(word(features.has(feature), &format!("Log.{method}();\n")));
    }
    // The library's code meets subclasses that it cannot name.
    for &base in visible.iter().filter(|&&base| !plan.classes[base].is_interface) {
        let others = plan.implementations(base, &visible).filter(|&class| class != base && dice.percent(40));
        let other = dice.any(others).map(|class| format!("new {}(9)", plan.classes[class].name));
        if let Some(object) = plan.plugin(dice, base).or(other) {
            set_up += &optional(&format!("{}.shared{base} = {object};\n", plan.classes[base].name));
        }
    }
    let threads = runnables(plan, dice, &visible);
    let is_direct = !features.has_any(&[LongRuns, ForeignExceptions, EarlyEnds, ExecutorLoops, SuspendedTraces]);
    let (annotation, steps) = if is_direct && dice.percent(60) {
        ("@Executor ", direct_steps(dice, &threads))
    } else {
        ("", scheduled_steps(plan, dice, &threads))
    };
    format!(
        "public class Main implements Runnable {{\npublic void run() {{ go(); }}\n{annotation}void go() {{\n{set_up}{steps}}}\n}}\n"
    )
}

/// The class and the making of up to three threads, or now and then of more than an executor has call sites for.
fn runnables<'a>(plan: &'a Plan, dice: &Dice, visible: &[usize]) -> Vec<(&'a str, String)> {
    let count = if dice.percent(3) { 9 } else { 1 + dice.below(3) };
    let thread = |id| {
        let class = dice.any(visible.iter().copied().filter(|&class| plan.is_runnable(class)))?;
        let name = plan.classes[class].name.as_str();
        Some((name, plan.plugin(dice, class).unwrap_or_else(|| format!("new {name}({id})"))))
    };
    (0..count).filter_map(thread).collect()
}

fn direct_steps(dice: &Dice, threads: &[(&str, String)]) -> String {
    let (mut locals, mut steps) = (String::new(), String::new());
    for (index, (class, object)) in threads.iter().enumerate() {
        locals += &optional(&format!(
            "{} t{index} = {object}; Log.engine.watch(t{index});\n",
            dice.of(&[class, "IRunnable"])
        ));
        steps +=
            &optional(&format!("try {{ {} }} catch (Throwable e) {{ Log.ended(e); }}\n", step(&format!("t{index}"))));
    }
    format!("{locals}while (Log.nextRound()) {{\n{steps}}}\n")
}

fn array(threads: &[(&str, String)]) -> String {
    let others: String = threads[1..].iter().map(|(_, object)| optional(&format!(", {object}"))).collect();
    format!("new IRunnable[] {{{}{others}}}", threads[0].1)
}

fn scheduled_steps(plan: &Plan, dice: &Dice, threads: &[(&str, String)]) -> String {
    let features = &plan.features;
    let is_long = features.has(LongRuns);
    let mut text = format!("IRunnable[] threads = {};\n", array(threads));
    let moment = |feature| match features.has(feature) {
        true if is_long => 100 + dice.below(400),
        true => 2 + dice.below(9),
        false => 0,
    };
    if features.has_any(&[ForeignExceptions, EarlyEnds, SuspendedTraces]) {
        let (fails, ends, watches) = (moment(ForeignExceptions), moment(EarlyEnds), features.has(SuspendedTraces));
        text += &optional(&format!(
            "threads = new Bystander({fails}, {ends}, {watches}).join(threads, {});\n",
            dice.below(4)
        ));
    }
    text += "Log.engine.watch(threads);\n";
    let rounds = |call: usize| match is_long {
        true if call == 1 || dice.percent(35) => 200 + dice.below(400),
        true => dice.of(&[1, 1, 1, 2, 20]),
        false => dice.of(&[1, 1, 1, 1, 3]),
    };
    let schedule: String =
        (0..if is_long { 7 } else { 24 }).map(|call| optional(&format!("{}, ", rounds(call)))).collect();
    let call = match dice.any(&plan.drivers) {
        Some(driver) => driver.call(plan, "rounds", "threads"),
        None => {
            text += "SerialThreadExecutor executor = Log.engine.executor(threads);\n";
            let until_the_end = "if (rounds > 1 && threads[0] instanceof Bystander) executor.execute(); else ";
            format!(
                "{}executor.execute(rounds);",
                optional(word(features.has(EarlyEnds) && dice.percent(60), until_the_end))
            )
        }
    };
    text + &format!(
        "for (int rounds : new int[] {{{schedule}}}) {{\nLog.nextRound();\ntry {{ {call} }} catch (Throwable e) {{ Log.ended(e); }}\n}}\n"
    )
}

impl Driver {
    fn call(&self, plan: &Plan, rounds: &str, threads: &str) -> String {
        let owner = &plan.classes[self.owner].name;
        let call = format!("{owner}{}.{}({rounds}, {threads})", word(!self.is_static, ".shared()"), self.name);
        if self.result == Type::Void { call + ";" } else { format!("Log.value({call});") }
    }
}

impl Scope<'_> {
    /// A statement that goes on with the threads that it made when it first ran.
    pub fn nested_executor(&self) -> Option<String> {
        let Scope { plan, dice, .. } = *self;
        let threads = Some(runnables(plan, dice, &self.visible())).filter(|threads| !threads.is_empty())?;
        let (site, rounds) = (self.fresh_name("site"), dice.of(&["1", "1", "3", "20", "250"]));
        let threads = array(&threads);
        let call = match dice.any(&plan.drivers) {
            Some(driver) => driver.call(plan, rounds, &format!("Nest.threads(\"{site}\", {threads})")),
            None => format!("Nest.executor(\"{site}\", {threads}).execute({rounds});"),
        };
        let handler = format!("catch (ThreadFinishedException {site}) {{ Log.caught({site}); }}");
        Some(format!("if (Nest.enter({rounds})) try {{ {call} }} {handler} finally {{ Nest.leave(); }}\n"))
    }

    /// An `@Executor` method that makes up to `n` rounds.
    pub fn driver(&self, driver: &Driver) -> String {
        let dice = self.dice;
        let mut scope = Scope { has_this: !driver.is_static, result: Some(driver.result), ..self.without_yields() };
        scope.depth = 1;
        let (sum, turn) = (scope.declare(LONG, true), scope.declare(INT, false));
        scope.variables.last_mut().unwrap().capturable = false;
        let locals: String = (0..dice.below(4)).map(|_| optional(&scope.declaration(scope.any_type()))).collect();
        scope.loop_labels.push("rounds".into());
        scope.depth = 2;
        let event = || {
            let period = if self.plan.features.has(LongRuns) { 90 + dice.below(300) } else { 2 + dice.below(3) };
            let action = match dice.below(6) {
                0 => "throw new IllegalStateException();\n".into(),
                1 => "Log.nextRound();\n".into(),
                2 if self.plan.features.has(SuspendedTraces) => "Log.traces(threads);\n".into(),
                2 => scope.jump(),
                _ => scope.block(),
            };
            optional(word(dice.percent(50), &format!("if ({turn} % {period} == {}) {action}", period - 1)))
        };
        let mix = optional(&format!("{sum} = {sum} * 31 + Log.count();\n"));
        let round = format!("{{\n{turn}++;\n{}{}{mix}{}}}\n", event(), scope.round(&sum, &turn), event());
        let mut rounds = match dice.below(5) {
            0 => format!("rounds: while (n-- > 0) {round}"),
            1 => format!("rounds: do {round}while (--n > 0);\n"),
            2 => format!("rounds: for (long stop = Pause.time + n; Pause.time < stop; Pause.time++) {round}"),
            3 => format!("rounds: while (true) {{\nif ({turn} >= n) break;\n{round}}}\n"),
            _ => format!("rounds: for (int i = 0; i < n; i++) {round}"),
        };
        scope.loop_labels.clear();
        if dice.percent(60) {
            let caught = dice.of(&["ThreadFinishedException", "ThreadFinishedException", "RuntimeException"]);
            rounds =
                format!("try {{\n{rounds}}} catch ({caught} e) {{\nLog.caught(e);\n{}}}\n", optional(&scope.block()));
        }
        if dice.percent(30) {
            rounds = format!("try {{\n{rounds}}} finally {{\nLog.value({sum});\n}}\n");
        }
        let result = if driver.result == Type::Void { String::new() } else { scope.value(driver.result) };
        format!(
            "@Executor public {}{} {}(int n, IRunnable[] threads) {{\nlong {sum} = 0;\nint {turn} = 0;\n{}{locals}{rounds}{}return {result};\n}}\n",
            word(driver.is_static, "static "),
            self.plan.name(driver.result),
            driver.name,
            "IRunnable first = threads[0], last = threads[threads.length - 1];\n",
            optional(&format!("Log.value({sum} + {turn});\n")) + &scope.log_variables(),
        )
    }

    /// The steps of one round.
    fn round(&self, sum: &str, turn: &str) -> String {
        let one = |thread: &str| match self.dice.below(8) {
            0 => format!("try {{ {} }} catch (RuntimeException e) {{ Log.caught(e); }}\n", step(thread)),
            1 => format!("try {{ {} }} finally {{ {sum}++; }}\n", step(thread)),
            _ => step(thread) + "\n",
        };
        match self.dice.below(9) {
            0 => format!("for (int at = 0; at < threads.length; at++) {{\n{}{sum} += at;\n}}\n", one("threads[at]")),
            1 => format!("for (IRunnable thread : java.util.Arrays.asList(threads)) {}", one("thread")),
            2 => one("first") + &optional(&one("last")),
            3 => format!("{}if ({turn} % 3 == 0) {}{}", one("first"), one("last"), optional(&one("first"))),
            4 => one("threads[Log.pick(threads.length)]"),
            _ => format!("for (IRunnable thread : threads) {}", one("thread")),
        }
    }
}
