package jdk.internal.ref;

import java.lang.ref.ReferenceQueue;

/** No thread frees what dead direct buffers hold, so whoever wants more does that. */
public final class Cleaner$Patch {
    private static ReferenceQueue<Object> dummyQueue;

    public static byte[] allocate(int size) {
        for (boolean isLastTry = false;; isLastTry = true) {
            for (Object dead; (dead = dummyQueue.poll()) != null;) ((Cleaner) dead).clean();
            try {
                return new byte[size];
            } catch (OutOfMemoryError e) {
                if (isLastTry) throw e;
            }
        }
    }
}
