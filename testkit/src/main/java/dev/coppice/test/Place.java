package dev.coppice.test;

import dev.coppice.internal.util.CancelPoint;
import java.io.Serializable;
import java.util.Comparator;

/** Where one task waits: a sort of wait, at a line of the application. */
record Place(String task, CancelPoint.Kind kind, StackTraceElement site) implements Serializable {

    static final Comparator<Place> BY_LINE = Comparator.<Place, String>comparing(place -> place.site.getClassName())
            .thenComparingInt(place -> place.site.getLineNumber()).thenComparing(Place::kind);

    static String shorten(StackTraceElement site) {
        return site.getFileName() + ":" + site.getLineNumber();
    }

    /** Returns it for any task. */
    Place anywhere() {
        return new Place("", kind, site);
    }

    @Override
    public String toString() {
        String what = switch (kind) {
            case CHECKPOINT -> "a checkpoint";
            case IS_CANCELLED -> "Tasks.isCancelled()";
            case SPAWN -> "a spawn";
            case JOIN -> "a join";
            case SLEEP -> "a sleep";
            case LIMIT -> "the wait at a limit";
            case SEND -> "a send to a channel";
            case RECEIVE -> "a receive from a channel";
            case SELECT -> "a select";
            case WATCH -> "the wait at a watch";
            case TOKEN -> "the wait for a token";
            case CONNECTION -> "the wait for a connection";
            case SQL -> "SQL";
            case COMMIT -> "a commit";
            case HTTP -> "an HTTP call";
            case GRPC -> "a gRPC call";
            case MONGODB -> "a call to MongoDB";
            case REDIS -> "a Redis command";
            case BROKER -> "a send to a broker";
            case LEAF -> "a call";
        };
        return what + " at " + shorten(site) + (task.isEmpty() || task.equals("attempt") ? "" : " in '" + task + "'");
    }
}
