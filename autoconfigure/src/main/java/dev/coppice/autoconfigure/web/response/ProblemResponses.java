package dev.coppice.autoconfigure.web.response;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.autoconfigure.retry.Refusal;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.LimitProperties;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.internal.util.ThrottledLog;
import dev.coppice.spi.Gate;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** Sends a {@link Problem}: as the application's error page to a browser, and as a problem detail to any other. */
public final class ProblemResponses {

    private static final Pattern ABOUT_THE_BODY = Pattern.compile(
            "content-(?!security).*|etag|last-modified|transfer-encoding|cache-control|expires|location"
                    + "|www-authenticate",
            Pattern.CASE_INSENSITIVE);

    private final long retryAfter;
    /** Clients that were shed together must not come back together. */
    private final BooleanSupplier jitter;
    private final ThrottledLog refusals = new ThrottledLog(LogFactory.getLog("dev.coppice.web")::warn);
    private final ThrottledLog timeouts = new ThrottledLog(LogFactory.getLog("dev.coppice.web")::warn);

    public ProblemResponses(CoppiceProperties properties, SheddingSwitch shedding) {
        this.retryAfter = properties.web().retryAfter().toSeconds();
        boolean adaptive = properties.limits().values().stream().anyMatch(LimitProperties::adapts);
        this.jitter = () -> adaptive || shedding.isOn();
    }

    public void refuse(HttpServletRequest request, HttpServletResponse response, Gate gate) throws IOException {
        refusals.warn(() -> gate.capacity() + " requests are in flight; refused another. " + gate.remedy(), null);
        write(request, response, Problem.REFUSED);
    }

    public void refuse(HttpServletRequest request, HttpServletResponse response, OverloadedException shed)
            throws IOException {
        refusals.warn(shed::getMessage, null);
        write(request, response, Problem.REFUSED);
    }

    /** Answers with a downstream's refusal, in place of whatever the response holds. */
    public void passOn(HttpServletRequest request, HttpServletResponse response, Refusal refusal) throws IOException {
        refusals.warn(refusal.cause()::getMessage, null);
        discardBody(response);
        prepare(refusal, response);
        send(request, response, Problem.REFUSED);
    }

    public void noteCutAfterAnswering(String path) {
        timeouts.warn(() -> path + " was answered in full, but what ran after that was cancelled.", null);
    }

    /** Answers for {@code cause}, in place of whatever the response holds. Its status must not have been sent. */
    public void answer(HttpServletRequest request, HttpServletResponse response, Throwable cause, RootScope root)
            throws IOException {
        Problem problem = Problem.of(cause, request, root);
        (problem == Problem.LATE ? timeouts : refusals).warn(cause::getMessage, null);
        replace(request, response, Objects.requireNonNullElse(Dispatches.problemShown(request), problem));
    }

    public void replace(HttpServletRequest request, HttpServletResponse response, Problem problem) throws IOException {
        discardBody(response);
        write(request, response, problem);
    }

    /** Sets the headers that go with the status of {@code problem}, and returns that. */
    int prepare(Problem problem, HttpServletResponse response) {
        if (problem == Problem.REFUSED) {
            response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(ownRetryAfter()));
        }
        if (response.containsHeader(HttpHeaders.WWW_AUTHENTICATE)) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, null);
        }
        return problem.status;
    }

    /** The same for a downstream's refusal. One that may be a passing fault does not keep the caller from retrying. */
    int prepare(Refusal refusal, HttpServletResponse response) {
        if (refusal.retryAfter().isPositive()) {
            long seconds = Math.ceilDiv(refusal.retryAfter().toMillis(), 1000);
            response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(seconds));
        } else if (refusal.hopeless()) {
            response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(ownRetryAfter()));
        }
        return Problem.REFUSED.status;
    }

    private long ownRetryAfter() {
        return jitter.getAsBoolean()
                ? ThreadLocalRandom.current().nextLong(retryAfter, 3 * retryAfter + 1) : retryAfter;
    }

    /** Keeps the headers that filters have set, such as those of CORS. */
    private static void discardBody(HttpServletResponse response) {
        Map<String, List<String>> kept = new LinkedCaseInsensitiveMap<>();
        response.getHeaderNames().stream().filter(ABOUT_THE_BODY.asMatchPredicate().negate())
                .forEach(name -> kept.put(name, List.copyOf(response.getHeaders(name))));
        response.reset();
        kept.forEach((name, values) -> values.stream().filter(value -> !response.getHeaders(name).contains(value))
                .forEach(value -> response.addHeader(name, value)));
    }

    private void write(HttpServletRequest request, HttpServletResponse response, Problem problem) throws IOException {
        prepare(problem, response);
        send(request, response, problem);
    }

    private static void send(HttpServletRequest request, HttpServletResponse response, Problem problem)
            throws IOException {
        if (request.getDispatcherType() != DispatcherType.ERROR
                && String.valueOf(request.getHeader(HttpHeaders.ACCEPT)).contains(MediaType.TEXT_HTML_VALUE)) {
            Dispatches.showErrorPageFor(request, problem);
            response.sendError(problem.status);
            return;
        }
        byte[] body = problem.json.getBytes(StandardCharsets.UTF_8);
        response.setStatus(problem.status);
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
