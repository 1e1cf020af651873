package dev.coppice.autoconfigure.web.filter;

import dev.coppice.autoconfigure.web.async.AsyncHandling;
import dev.coppice.autoconfigure.web.server.Disconnects;
import jakarta.servlet.ServletException;
import java.io.IOException;

/** Has the request cancelled if its client goes away, where its rule asks for that. */
record DisconnectStep(Disconnects disconnects) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        if (!dispatch.rule.watched().includes(dispatch.request)
                || !(disconnects.watch(dispatch.request, dispatch.response, dispatch.root)
                        instanceof Disconnects.Watch watch)) {
            dispatch.proceed();
            return;
        }
        try {
            dispatch.proceed();
        } finally {
            if (AsyncHandling.of(dispatch.request) instanceof AsyncHandling handling) {
                handling.watch(watch);
            } else {
                watch.close();
            }
        }
    }
}
