package dev.coppice.autoconfigure.web;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.OverloadedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.autoconfigure.Causes;
import dev.coppice.autoconfigure.QuietLog;
import dev.coppice.autoconfigure.settings.IntegrationSettings;
import dev.coppice.autoconfigure.settings.LimitProperties;
import dev.coppice.autoconfigure.settings.Settings;
import dev.coppice.spi.Gate;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** Answers 503 and 504 as problem details. Their texts are fixed: the names of tasks and bounds go only to the log. */
final class ProblemResponses {

    private static final byte[] OVERLOADED = body(503, "Service Unavailable", "The service cannot take this now.");
    private static final byte[] LATE = body(504, "Gateway Timeout", "The request ran past its deadline.");
    private static final Pattern ABOUT_THE_BODY = Pattern.compile(
            "content-(?!security).*|etag|last-modified|transfer-encoding|cache-control|expires|location"
                    + "|www-authenticate",
            Pattern.CASE_INSENSITIVE);

    private final long retryAfter;
    /** Clients that were shed together must not come back together. */
    private final BooleanSupplier jitter;
    private final QuietLog refusals = new QuietLog("dev.coppice.web");
    private final QuietLog timeouts = new QuietLog("dev.coppice.web");

    ProblemResponses(Settings settings) {
        this.retryAfter = settings.get(IntegrationSettings.RETRY_AFTER).toSeconds();
        boolean adaptive = settings.limits().values().stream().anyMatch(LimitProperties::adapts);
        this.jitter = () -> adaptive || settings.shedding().isOn();
    }

    private static byte[] body(int status, String title, String detail) {
        return ("{\"type\":\"about:blank\",\"title\":\"" + title + "\",\"status\":" + status + ",\"detail\":\"" + detail
                + "\"}").getBytes(StandardCharsets.UTF_8);
    }

    void refuse(HttpServletResponse response, Gate gate) throws IOException {
        refusals.warn(() -> gate.capacity() + " requests are in flight; refused another. " + gate.remedy(), null);
        write(response, true);
    }

    void refuse(HttpServletResponse response, OverloadedException shed) throws IOException {
        refusals.warn(shed::getMessage, null);
        write(response, true);
    }

    void noteCutAfterAnswering(String path) {
        timeouts.warn(() -> path + " was answered in full, but what ran after that was cancelled.", null);
    }

    /** The deadline or refusal that {@code failure} comes from, if it does. */
    static @Nullable Throwable causeOf(Throwable failure) {
        return Causes.find(failure, cause -> isRefusal(cause) || cause instanceof DeadlineExceededException);
    }

    private static boolean isRefusal(Throwable cause) {
        return cause instanceof OverloadedException
                || (cause instanceof TaskCancelledException c && c.cancelCause() == CancelCause.SHUTDOWN);
    }

    /** Answers for {@code failure} if it is Coppice's and the status has not been sent, and says whether it did. */
    boolean answer(HttpServletResponse response, Throwable failure) throws IOException {
        Throwable cause = causeOf(failure);
        if (cause == null || response.isCommitted()) {
            return false;
        }
        (isRefusal(cause) ? refusals : timeouts).warn(cause::getMessage, null);
        discardBody(response);
        write(response, isRefusal(cause));
        return true;
    }

    /** Answers for a request whose own tree somebody has cancelled, as an operator can. */
    void answerAborted(HttpServletResponse response) throws IOException {
        discardBody(response);
        write(response, true);
    }

    /** What becomes of the status that an exception handler picks for {@code cause}: a 500 says too little. */
    int correct(int status, Throwable cause, HttpServletResponse response) {
        return status == HttpServletResponse.SC_INTERNAL_SERVER_ERROR ? statusOf(isRefusal(cause), response) : status;
    }

    private int statusOf(boolean refusal, HttpServletResponse response) {
        if (refusal) {
            long seconds = jitter.getAsBoolean()
                    ? ThreadLocalRandom.current().nextLong(retryAfter, 3 * retryAfter + 1) : retryAfter;
            response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(seconds));
        }
        return refusal ? 503 : 504;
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

    private void write(HttpServletResponse response, boolean refusal) throws IOException {
        byte[] body = refusal ? OVERLOADED : LATE;
        response.setStatus(statusOf(refusal, response));
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
