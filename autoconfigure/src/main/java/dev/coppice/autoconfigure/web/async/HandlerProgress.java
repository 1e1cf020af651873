package dev.coppice.autoconfigure.web.async;

import dev.coppice.autoconfigure.web.response.TimedResponse;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;
import org.springframework.http.MediaType;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.util.WebUtils;

/** Tells the filter what only Spring MVC knows. Being the last interceptor, it hears first that a handler ended. */
public final class HandlerProgress implements AsyncHandlerInterceptor {

    @Override
    public void afterConcurrentHandlingStarted(
            HttpServletRequest request, HttpServletResponse response, Object handler) {
        ResolvableType type = handler instanceof HandlerMethod method
                ? ResolvableType.forMethodParameter(method.getReturnType()) : ResolvableType.NONE;
        Class<?> body = (HttpEntity.class.isAssignableFrom(type.toClass()) ? type.getGeneric() : type).toClass();
        Set<?> produced = request.getAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE) instanceof Set<?> types
                ? types : Set.of();
        if (SseEmitter.class.isAssignableFrom(body) || type.getGeneric().toClass() == ServerSentEvent.class
                || produced.equals(Set.of(MediaType.TEXT_EVENT_STREAM))) {
            request.setAttribute(Streams.DECLARED, Streams.Kind.EVENTS);
        } else if (ResponseBodyEmitter.class.isAssignableFrom(body) || produced.contains(MediaType.TEXT_EVENT_STREAM)
                || produced.contains(MediaType.APPLICATION_NDJSON)) {
            request.setAttribute(Streams.DECLARED, Streams.Kind.OTHER);
        }
    }

    @Override
    public void postHandle(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable ModelAndView view) {
        if (view == null) {
            afterCompletion(request, response, handler, null);
        }
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        if (failure == null && request.getDispatcherType() != DispatcherType.INCLUDE
                && WebUtils.getNativeResponse(response, TimedResponse.class) instanceof TimedResponse timed) {
            timed.deadline().handlerEnded();
        }
    }
}
