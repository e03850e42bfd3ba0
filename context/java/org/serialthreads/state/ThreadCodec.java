package org.serialthreads.state;

import java.util.Arrays;
import org.serialthreads.context.IRunnable;
import org.serialthreads.runtime.SourceFrame;
import org.serialthreads.runtime.Strand;
import org.serialthreads.runtime.ThreadHost;
import org.serialthreads.runtime.Woven;

/** A serial thread. Its payload is its frames, whose references follow its own. */
final class ThreadCodec extends Codec {
    /** Its numbers. A generator has further threads, which are not its own. */
    static final int IS_OWN = 0, STATUS = 1;
    /** Its references. */
    private static final int RUNNABLE = 0, HOST = 1, FIRST_OF_FRAMES = 2;
    private static final int LAST_STATUS = 3;

    ThreadCodec() {
        super("thread", Nature.MUTABLE);
    }

    @Override
    void save(Object object, Recorder out) {
        Strand thread = (Strand) object;
        IRunnable runnable = thread.runnable();
        SourceFrame[] frames = thread.capture();
        out.number(Strand.of(runnable) == thread ? 1 : 0);
        out.number(thread.status);
        out.reference(runnable);
        out.reference(thread.host);
        out.payload(frames);
        Layout layout = Layout.of(runnable.getClass());
        for (SourceFrame frame : frames) {
            // An object's path should be through the field that owns it, which stays, and not through a local.
            for (Object local : frame.references) out.referenceLater(() -> local);
            out.meet(layout.classOfFrame(frame.className));
        }
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItem(node, place, RUNNABLE, Matching.FINAL);
        matching.pairItem(node, place, HOST, Matching.MUTABLE);
        matching.pairItems(node, 0, FIRST_OF_FRAMES, Matching.NO_PLACE);
    }

    @Override
    int parts(Node node) {
        return RUNNABLE + 1;
    }

    @Override
    Object make(Node node, Object old) {
        if (!(node.reference(RUNNABLE) instanceof Woven)) {
            throw new IllegalStateException("its runnable is none in this build, or has not been rewritten");
        }
        Strand own = Strand.of((IRunnable) node.reference(RUNNABLE));
        if (node.number(IS_OWN) != 0) return own;
        return old != own && Strand.belongsTo((Strand) old, own.runnable()) ? old : own.another();
    }

    @Override
    void check(Node node, Object object) {
        Strand thread = (Strand) object;
        Object host = node.reference(HOST);
        byte status = status(node.number(STATUS));
        Node.require(host == null || host instanceof ThreadHost);
        ClassLoader loader = thread.runnable().getClass().getClassLoader();
        Runnable commit = thread.prepare(
                frames(node.payload(SourceFrame[].class), node.references(FIRST_OF_FRAMES), loader));
        node.later(Agenda.Stage.THREADS, () -> {
            commit.run();
            thread.status = status;
            thread.host = (ThreadHost) host;
        });
    }

    static byte status(long number) {
        Node.require(number >= 0 && number <= LAST_STATUS);
        return (byte) number;
    }

    /** The frames with the target's references and names of classes. */
    static SourceFrame[] frames(SourceFrame[] saved, Object[] references, ClassLoader loader) {
        long needed = 0;
        for (SourceFrame frame : saved) needed += frame.references.length;
        if (needed != references.length) {
            throw new IllegalStateException("the frames have " + needed + " references, not " + references.length);
        }
        SourceFrame[] frames = new SourceFrame[saved.length];
        for (int i = 0, start = 0; i < frames.length; i++) {
            int end = start + saved[i].references.length;
            Object[] own = Arrays.copyOfRange(references, start, end);
            frames[i] = with(saved[i], Names.compiled(saved[i].className, loader), own);
            start = end;
        }
        return frames;
    }

    static SourceFrame with(SourceFrame frame, String className, Object[] references) {
        return new SourceFrame(
                className, frame.method, frame.place, frame.line, frame.kinds, frame.numbers, references);
    }

    @Override
    String step(int item, Object payload) {
        if (item == RUNNABLE) return ".runnable";
        if (item == HOST) return ".clock";
        if (!(payload instanceof SourceFrame[])) return "";
        int end = FIRST_OF_FRAMES;
        for (SourceFrame frame : (SourceFrame[]) payload) {
            end += frame.references.length;
            if (item < end) return ".(a local of " + frame + ")";
        }
        return "";
    }
}
