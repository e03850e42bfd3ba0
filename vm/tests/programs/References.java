import java.lang.ref.*;

/** What holds whenever the collector runs. The engine's tests have what depends on that. */
public class References {
    static class Tagged extends WeakReference<Object> {
        final int[] tag;

        Tagged(Object referent, ReferenceQueue<Object> queue, int tag) {
            super(referent, queue);
            this.tag = new int[] {tag};
        }
    }

    static Object sink;

    public static void main(String[] args) throws Exception {
        queues();
        byHand();
        softAndPhantom();
        interned();
    }

    static void queues() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] held = new Object[60];
        Tagged[] references = new Tagged[held.length];
        for (int i = 0; i < held.length; i++) {
            Object referent = i % 20 < 2 ? new byte[300_000] : new int[i];
            references[i] = new Tagged(referent, queue, i);
            if (i % 3 != 0) held[i] = referent;
        }
        for (int round = 1; round <= 3; round++) {
            System.gc();
            long removed = 0;
            for (int i = 0; i < held.length / 3; i++) removed |= 1L << ((Tagged) queue.remove()).tag[0];
            System.out.println(Long.toBinaryString(removed) + " " + queue.poll());
            for (int i = 0; i < held.length; i++) {
                if (references[i].get() != held[i] || !references[i].refersTo(held[i])) System.out.println("wrong " + i);
                if (i % 3 == round) held[i] = null;
            }
        }
    }

    @SuppressWarnings("deprecation")
    static void byHand() throws Exception {
        ReferenceQueue<String> queue = new ReferenceQueue<>();
        Reference<String> first = new WeakReference<>("a", queue), second = new SoftReference<>("b", queue);
        System.out.println(first.isEnqueued() + " " + first.enqueue() + " " + first.enqueue() + " " + first.get());
        System.out.println(second.enqueue() + " " + first.isEnqueued() + " " + new WeakReference<>("c").enqueue());
        System.out.println((queue.poll() == second) + " " + (queue.remove(1) == first) + " " + first.isEnqueued());
        Reference<String> cleared = new WeakReference<>(new String("d"), queue);
        cleared.clear();
        System.gc();
        System.out.println(queue.remove(1) + " " + cleared.get());
    }

    static void softAndPhantom() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object object = new Object();
        SoftReference<Object> soft = new SoftReference<>(object);
        WeakReference<Object> weak = new WeakReference<>(object);
        PhantomReference<Object> phantom = new PhantomReference<>(object, queue);
        object = null;
        System.gc();
        System.out.println((weak.get() != null) + " " + phantom.get() + " " + phantom.refersTo(soft.get()));
        soft.clear();
        System.gc();
        System.out.println(weak.get() + " " + (queue.remove() == phantom));

        Object fenced = new Object();
        weak = new WeakReference<>(fenced);
        System.gc();
        System.out.println(weak.get() != null);
        Reference.reachabilityFence(fenced);
    }

    static void interned() {
        String kept = ("kept " + sink).intern();
        WeakReference<String> lost = new WeakReference<>(("lost " + sink).intern());
        WeakReference<String> literal = new WeakReference<>("a literal");
        for (int i = 0; i < 100; i++) sink = ("number " + i % 10).intern();
        System.gc();
        System.out.println(lost.get() + " " + literal.get() + " " + (kept == "kept null"));
        System.out.println((sink == "number 9") + " " + (new String("a literal").intern() == literal.get()));
    }
}
