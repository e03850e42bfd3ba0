package kernels;

/** Builds short linked lists, keeps each for a while, and then walks it. */
public class ObjectAllocation extends Kernel {
    private static final class Link {
        final int value;
        final Link next;

        Link(int value, Link next) {
            this.value = value;
            this.next = next;
        }
    }

    private final Link[] recent = new Link[64];

    long round(int seed) {
        long sum = 0;
        for (int list = 0; list < 2_000; list++) {
            for (Link link = recent[list & 63]; link != null; link = link.next) sum += link.value;
            Link head = null;
            for (int i = 0; i < 50; i++) head = new Link(seed + i, head);
            recent[list & 63] = head;
        }
        return sum;
    }
}
