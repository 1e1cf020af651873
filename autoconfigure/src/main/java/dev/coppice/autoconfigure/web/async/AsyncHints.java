package dev.coppice.autoconfigure.web.async;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Spring MVC's async processing. */
final class AsyncHints extends LibraryHints {

    AsyncHints() {
        super(List.of(), List.of(
                "org.springframework.web.context.request.async.StandardServletAsyncWebRequest",
                "org.springframework.web.context.request.async.WebAsyncTask"));
    }
}
