package dev.coppice.autoconfigure.web;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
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
import org.springframework.web.util.WebUtils;

/** Tells the filter what only Spring MVC knows. Being the last interceptor, it hears first that a handler ended. */
final class HandlerProgress implements AsyncHandlerInterceptor {

    private static final List<MediaType> STREAMED = List.of(MediaType.TEXT_EVENT_STREAM, MediaType.APPLICATION_NDJSON);

    @Override
    public void afterConcurrentHandlingStarted(
            HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (returnsEvents(handler)
                || (request.getAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE) instanceof Set<?> types
                        && STREAMED.stream().anyMatch(types::contains))) {
            request.setAttribute(AdmittedRequest.EVENT_STREAM, true);
        }
    }

    private static boolean returnsEvents(Object handler) {
        if (!(handler instanceof HandlerMethod method)) {
            return false;
        }
        ResolvableType type = ResolvableType.forMethodParameter(method.getReturnType());
        Class<?> body = (HttpEntity.class.isAssignableFrom(type.toClass()) ? type.getGeneric() : type).toClass();
        return ResponseBodyEmitter.class.isAssignableFrom(body) || type.getGeneric().toClass() == ServerSentEvent.class;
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
            timed.deadline.handlerEnded();
        }
    }
}
