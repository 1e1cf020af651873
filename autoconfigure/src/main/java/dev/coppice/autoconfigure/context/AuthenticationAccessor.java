package dev.coppice.autoconfigure.context;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;

/** Gives a task a security context of its own that holds its spawner's authentication. */
final class AuthenticationAccessor implements ThreadLocalAccessor<Authentication> {

    static void addTo(ContextRegistry registry) {
        registry.registerThreadLocalAccessor(new AuthenticationAccessor());
    }

    @Override
    public Object key() {
        return Authentication.class;
    }

    @Override
    public @Nullable Authentication getValue() {
        return SecurityContextHolder.getContext().getAuthentication();
    }

    @Override
    public void setValue(Authentication authentication) {
        SecurityContext context = SecurityContextHolder.createEmptyContext();
        context.setAuthentication(authentication);
        SecurityContextHolder.setContext(context);
    }

    @Override
    public void setValue() {
        SecurityContextHolder.clearContext();
    }
}
