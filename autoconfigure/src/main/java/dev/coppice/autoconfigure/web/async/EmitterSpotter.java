package dev.coppice.autoconfigure.web.async;

import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpEntity;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;

/** Notes the emitter that a handler returns. Spring shows each value to this kind of handler, which then takes none. */
public final class EmitterSpotter implements AsyncHandlerMethodReturnValueHandler {

    @Override
    public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
        if ((value instanceof HttpEntity<?> entity ? entity.getBody() : value) instanceof ResponseBodyEmitter emitter
                && RequestContextHolder.getRequestAttributes() instanceof RequestAttributes request) {
            request.setAttribute(Streams.ENDING, (Runnable) emitter::complete, RequestAttributes.SCOPE_REQUEST);
        }
        return false;
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
        return false;
    }

    @Override
    public void handleReturnValue(
            @Nullable Object value, MethodParameter type, ModelAndViewContainer view, NativeWebRequest request) {
        throw new UnsupportedOperationException();
    }
}
