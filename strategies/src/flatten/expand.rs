//! The code that replaces one call.

use std::sync::Arc;

use classfile::Insn;

use super::{
    Flattener, Host, Shape, Site,
    choose::{Choice, Expansion},
    inline::Inliner,
    may_initialise,
};
use crate::{generate::overrides::can_be_mocked, helper::Helper};

impl Flattener<'_> {
    pub(super) fn expand(&self, host: &Host<'_>, site: &Site<'_>, choice: &Choice, inliner: &mut Inliner<'_>) {
        let expansions = match choice {
            Choice::Keep(_) if self.forgets_receiver(host, site) => {
                let arguments = inliner.take_arguments(site);
                inliner.check_receiver(site, &arguments);
                return inliner.emit(site.op, arguments.loads(None).chain([site.op.insn.clone()]));
            }
            Choice::Keep(_) => return inliner.emit(site.op, [site.op.insn.clone()]),
            Choice::Plain => return inliner.emit_plain_call(site.op),
            Choice::Expand(expansions) => expansions,
        };
        // The usual case leaves the arguments on the stack.
        let never_yields = |expansion: &Expansion| self.context.program.never_yields(&expansion.target);
        if matches!(&expansions[..], [only] if !only.guarded && never_yields(only)) {
            return inliner.emit_plain_call(site.op);
        }
        if let [only @ Expansion { guarded: false, outlined: None, callee, .. }] = &expansions[..]
            && callee.shape != Shape::YieldsFirst
            && self.owner_has(site, only)
        {
            inliner.emit(site.op, [self.hoisted(only).call_through(site.member)]);
            return inliner.emit_yield(site.op, only, Shape::YieldsLast, None);
        }

        let arguments = inliner.take_arguments(site);
        let end = inliner.body.new_label();
        for expansion in expansions {
            let Expansion { class, guarded, target, outlined, .. } = expansion;
            let otherwise = inliner.body.new_label();
            match class {
                Some(class) if *guarded => inliner.test_class(site.op, &arguments, class, otherwise),
                _ => inliner.check_receiver(site, &arguments),
            }
            if target.is_static() && may_initialise(self.context, host.class, &target.class) {
                let helper = Helper::Initialise(target.class.clone());
                inliner.emit(site.op, [helper.call_through(site.member)]);
                self.context.require(helper);
            }
            let cast = class.as_ref().filter(|_| !self.owner_has(site, expansion));
            if let Some(outlined) = outlined {
                inliner.inline(site.op, expansion, outlined, &arguments, cast, end);
            } else if never_yields(expansion) {
                inliner.emit(site.op, arguments.loads(None));
                inliner.emit_plain_call(site.op);
                inliner.emit(site.op, [Insn::Goto(end)]);
            } else {
                let through = cast.map_or_else(
                    || Arc::new(site.member.clone()),
                    |class| class.member(&target.name, &target.descriptor),
                );
                inliner.emit_yield(site.op, expansion, Shape::YieldsFirst, Some(&arguments));
                inliner.emit(site.op, arguments.loads(cast).chain([self.hoisted(expansion).call_through(&through)]));
                inliner.emit_yield(site.op, expansion, Shape::YieldsLast, None);
                inliner.emit(site.op, [Insn::Goto(end)]);
            }
            inliner.emit(site.op, guarded.then_some(Insn::Label(otherwise)));
        }
        if expansions[0].guarded {
            inliner.emit(site.op, arguments.loads(None).chain([site.op.insn.clone()]));
        }
        inliner.join(site, end);
    }

    /// Whether the callee resumes itself, so that the weaver may have no receiver to test for a mock.
    fn forgets_receiver(&self, host: &Host<'_>, site: &Site<'_>) -> bool {
        let target = || self.context.hierarchy.bound_target(host.class, site.kind, site.member, &site.resolved);
        can_be_mocked(site.kind, &site.resolved)
            && !site.is_on_this()
            && target().is_some_and(|target| self.context.trampolines(&target))
    }

    /// Whether the class that the call names declares or inherits the target.
    fn owner_has(&self, site: &Site<'_>, expansion: &Expansion) -> bool {
        let hierarchy = self.context.hierarchy;
        hierarchy
            .class(&site.member.owner)
            .is_ok_and(|owner| hierarchy.is_subtype(&owner, &expansion.target.class.name))
    }

    fn hoisted(&self, Expansion { target, callee, .. }: &Expansion) -> Helper {
        let helper = Helper::Body(target.clone(), callee.exact.clone());
        self.context.require(helper.clone());
        helper
    }
}
