package dev.coppice.spring;

import dev.coppice.RootScope;
import jakarta.servlet.http.HttpServletRequest;

/**
 * A bean that says how much a request matters and whose it is, where {@code coppice.web.paths[].priority} and
 * {@code coppice.web.tenant-header} cannot. It runs after those, for every request and before any security filter, so
 * it must be quick and must not block. Several run in their {@link org.springframework.core.annotation.Order}.
 */
@FunctionalInterface
public interface RequestClassifier {

    /** Sets {@link RootScope#priority} or {@link RootScope#tenant}, or leaves them. {@code root} has yet to run. */
    void classify(HttpServletRequest request, RootScope root);
}
