package dev.coppice.autoconfigure.web.filter;

import dev.coppice.autoconfigure.web.server.Disconnects;
import jakarta.servlet.ServletException;
import java.io.IOException;

/** Has the request cancelled if its client goes away, where its rule asks for that. */
record DisconnectStep(Disconnects disconnects) implements Step {
    @Override
    public void run(Dispatch dispatch) throws IOException, ServletException {
        try (Disconnects.Watch _ = dispatch.rule.watched().includes(dispatch.request)
                ? disconnects.watch(dispatch.request, dispatch.response, dispatch.root) : null) {
            dispatch.proceed();
        }
    }
}
