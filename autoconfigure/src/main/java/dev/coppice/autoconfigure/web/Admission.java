package dev.coppice.autoconfigure.web;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.report.Refusals;
import io.micrometer.observation.transport.Kind;
import java.util.concurrent.Semaphore;

/** A bound on the requests that are being handled. Nobody waits at it. */
final class Admission implements Bound {

    private final String name;
    private final String property;
    private final int capacity;
    private final Semaphore places;
    private final Refusals refusals = new Refusals();

    Admission(String name, String property, int capacity) {
        this.name = name;
        this.property = property;
        this.capacity = capacity;
        this.places = new Semaphore(capacity);
    }

    boolean tryEnter() {
        boolean admitted = places.tryAcquire();
        if (!admitted) {
            refusals.record();
        }
        return admitted;
    }

    void leave() {
        places.release();
    }

    @Override
    public Kind kind() {
        return Kind.ADMISSION;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int capacity() {
        return capacity;
    }

    @Override
    public int inUse() {
        return capacity - places.availablePermits();
    }

    @Override
    public int waiting() {
        return 0;
    }

    @Override
    public int maxWaiting() {
        return 0;
    }

    @Override
    public Refusals refusals() {
        return refusals;
    }

    @Override
    public String remedy() {
        return "Raise " + property + ".";
    }
}
