package dev.coppice.autoconfigure.web.tomcat;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Tomcat's connections. */
final class TomcatHints extends LibraryHints {
    TomcatHints() {
        super(
                List.of(),
                List.of(
                        "org.apache.catalina.connector.RequestFacade",
                        "org.apache.coyote.Request",
                        "org.apache.coyote.AbstractProcessor"));
    }
}
