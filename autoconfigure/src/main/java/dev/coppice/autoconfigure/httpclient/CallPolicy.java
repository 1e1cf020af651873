package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Limit;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.retry.Downstreams;
import org.jspecify.annotations.Nullable;

/**
 * What applies to one call.
 *
 * @param downstreams null unless retries are being watched
 * @param listed whether its host is to be sent its {@link CallContext}
 */
record CallPolicy(@Nullable Limit limit, @Nullable Downstreams downstreams, boolean listed) {

    CallPolicy withoutLimit() {
        return new CallPolicy(null, downstreams, listed);
    }
}
