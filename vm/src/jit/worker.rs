//! The thread that optimises graphs and turns them into machine code.
#![expect(unsafe_code)]

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{Receiver, Sender, channel},
    thread::{self, JoinHandle},
};

use super::{
    graph::Graph,
    lower::{Backend, Compiled, Layout},
};

/// A graph, or what has come of it.
struct Parcel<T>(T);

// SAFETY: of the classes and methods that these refer to, the worker reads only what never changes after loading. The
// machine joins the worker before it drops them.
unsafe impl<T> Send for Parcel<T> {}

/// Its results come in the order of its jobs. `None` stands for a graph that could not be compiled.
pub(super) struct Worker {
    jobs: Option<Sender<Parcel<(Graph, Layout)>>>,
    results: Option<Receiver<Parcel<Option<Compiled>>>>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(mut backend: Backend) -> io::Result<Self> {
        let ((jobs, inbox), (outbox, results)) = (channel::<Parcel<(Graph, Layout)>>(), channel());
        let work = move || {
            for Parcel((graph, layout)) in inbox {
                // A fault of the compiler leaves the method to the interpreter.
                let compiled = catch_unwind(AssertUnwindSafe(|| backend.compile(graph, &layout))).ok().flatten();
                if outbox.send(Parcel(compiled)).is_err() {
                    break;
                }
            }
        };
        let thread = thread::Builder::new().name("tickweave-jit".into()).stack_size(16 << 20).spawn(work)?;
        Ok(Self { jobs: Some(jobs), results: Some(results), thread: Some(thread) })
    }

    pub fn submit(&self, graph: Graph, layout: Layout) {
        self.jobs.iter().zip([(graph, layout)]).for_each(|(jobs, job)| _ = jobs.send(Parcel(job)));
    }

    pub fn finished(&self) -> Option<Option<Compiled>> {
        Some(self.results.as_ref()?.try_recv().ok()?.0)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        (self.jobs, self.results) = (None, None);
        self.thread.take().map(JoinHandle::join);
    }
}
