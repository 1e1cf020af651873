package dev.coppice.internal.tree;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The live tasks of a scope, or the roots of a runtime: a lock-free list that can be closed when it is empty.
 *
 * <ol>
 *   <li>Links are added at the head only. Removing a node just empties its link.
 *   <li>Empty links are cut out once they outnumber the live ones, which takes constant time for each removal. A cut
 *       skips only empty links and leaves their {@code next} alone, so readers and other cutters lose no live node.
 *   <li>{@link #counts} packs the closed flag, the empty links since the last cut, and the live nodes.
 * </ol>
 */
public final class Children {

    private static final long CLOSED = Long.MIN_VALUE;
    private static final long ONE_EMPTY = 1L << Integer.SIZE;
    private static final int SLACK = 64;
    private static final AtomicLongFieldUpdater<Children> COUNTS =
            AtomicLongFieldUpdater.newUpdater(Children.class, "counts");
    private static final AtomicReferenceFieldUpdater<Children, @Nullable Link> HEAD =
            AtomicReferenceFieldUpdater.newUpdater(Children.class, Link.class, "head");

    private volatile long counts;
    private volatile @Nullable Link head;

    /** Adds the link's node, unless the list is closed. */
    boolean add(Link link) {
        if (COUNTS.getAndIncrement(this) < 0) {
            return false;
        }
        do {
            link.next = head;
        } while (!HEAD.compareAndSet(this, link.next, link));
        return true;
    }

    /** Removes a node, and says whether it was the last. */
    boolean remove(Link link) {
        if (link.node == null) {
            return false; // It was disowned.
        }
        link.node = null;
        long now = COUNTS.addAndGet(this, ONE_EMPTY - 1);
        int live = (int) now;
        if (now >>> Integer.SIZE > (long) live + SLACK && now >= 0 && COUNTS.compareAndSet(this, now, live)) {
            cutEmptyLinks();
        }
        return live == 0;
    }

    /** Removes a node early. The caller keeps it from ending meanwhile. */
    void disown(Node node) {
        for (Link link = head; link != null; link = link.next) {
            if (link.node == node) {
                remove(link);
            }
        }
    }

    private void cutEmptyLinks() {
        for (Link kept = head; kept != null; ) {
            Link next = kept.next;
            while (next != null && next.node == null) {
                next = next.next;
            }
            kept.next = next;
            kept = next;
        }
    }

    /** Closes the list if it is empty, and says whether it is closed. */
    boolean tryClose() {
        for (long seen = counts; seen >= 0; seen = counts) {
            if ((int) seen != 0) {
                return false;
            }
            COUNTS.compareAndSet(this, seen, seen | CLOSED);
        }
        return true;
    }

    int size() {
        long seen = counts;
        return seen < 0 ? 0 : (int) seen;
    }

    /** Whether {@link #forEach} would visit nothing. */
    boolean showsNone() {
        for (Link link = head; link != null; link = link.next) {
            if (link.node != null) {
                return false;
            }
        }
        return true;
    }

    /** Visits the newest first. */
    void forEach(Consumer<Node> action) {
        for (Link link = head; link != null; link = link.next) {
            Node node = link.node;
            if (node != null) {
                action.accept(node);
            }
        }
    }

    /** A node's place in the list. Its fields are plain: a stale read finds an ended node or an empty link. */
    public static final class Link {
        private @Nullable Node node;
        private @Nullable Link next;

        public Link(Node node) {
            this.node = node;
        }
    }
}
