//! Weak references and interned strings when nobody asks for a collection.

use crate::support::{Classes, ENGINES};

const SOURCE: &str = "
import java.lang.ref.*;
public class Weak {
    static Object sink;
    static int spin(Reference<Object> reference, ReferenceQueue<Object> queue, int most) {
        int turns = 0;
        for (; turns < most && reference.get() != null; turns++) sink = new int[100];
        for (; turns < most && queue.poll() == null; turns++) sink = new int[100];
        return turns;
    }
    /** Compiled code must not keep the referent, or the head of the queue, across an allocation. */
    static boolean young() {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        for (int i = 0; i < 20; i++) {
            if (spin(new WeakReference<>(new Object(), queue), queue, 1_000_000) == 1_000_000) return false;
        }
        return true;
    }
    /** An old referent goes once enough else has become old. */
    static boolean old() {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] ring = new Object[5000];
        sink = new Object();
        Reference<Object> lost = new WeakReference<>(sink, queue), kept = new WeakReference<>(ring, queue);
        System.gc();
        sink = null;
        for (int i = 0; i < 1_000_000 && lost.get() != null; i++) ring[i % ring.length] = new byte[4000];
        return queue.poll() == lost && queue.poll() == null && kept.get() == ring;
    }
    /** Soft references fill the heap several times over. */
    static int soft() {
        SoftReference<?>[] cache = new SoftReference<?>[200];
        for (int i = 0; i < cache.length; i++) cache[i] = new SoftReference<>(new byte[100_000 + i % 2 * 400_000]);
        System.gc();
        return (cache[0].get() == null ? 1 : 0) + (cache[cache.length - 1].get() != null ? 2 : 0);
    }
    /** So do interned strings. */
    static boolean interned() {
        String padding = \"x\".repeat(1000), first = (padding + 0).intern();
        for (int i = 0; i < 10_000; i++) sink = (padding + i).intern();
        return first == (padding + 0).intern();
    }
}";

#[test]
fn what_is_held_weakly_goes() {
    let classes = Classes::compile(&[("Weak", SOURCE)]);
    for (engine, configure) in ENGINES {
        let mut vm = configure(classes.vm()).build().unwrap();
        assert!(vm.call_static::<bool>("Weak", "young", ()).unwrap(), "{engine}");
        assert!(vm.call_static::<bool>("Weak", "old", ()).unwrap(), "{engine}");
        let mut small = configure(classes.vm()).heap_limit(8 << 20).build().unwrap();
        assert_eq!(small.call_static::<i32>("Weak", "soft", ()).unwrap(), 3, "{engine}");
        assert!(small.call_static::<bool>("Weak", "interned", ()).unwrap(), "{engine}");
    }
}
