package dev.coppice.autoconfigure.fleet;

import dev.coppice.autoconfigure.fleet.SharesScript.Call;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A way to run the script. Several threads may be in it, all but one with a call that has been given up. */
interface Link {

    /** Answers what the script does, or null if it has not sent a call that is no longer {@code wanted}. */
    @Nullable String run(Call call, BooleanSupplier wanted) throws Exception;

    /** Lets go of its connection. It can be used again. */
    default void disconnect() {}
}
