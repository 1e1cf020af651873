package dev.coppice.sample.incidents;

import dev.coppice.snapshot.Finding;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Starts an incident by the name of its finding. */
@RestController
@ConditionalOnBooleanProperty("sample.incidents")
class IncidentController {
    private final Incidents incidents;

    IncidentController(Incidents incidents) {
        this.incidents = incidents;
    }

    @GetMapping("/incidents")
    List<String> routes() {
        return Incidents.TYPES.stream().map(type -> "POST /incidents/" + nameOf(type)).toList();
    }

    @PostMapping("/incidents/{name}")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Map<String, String> provoke(@PathVariable String name) {
        Finding.Type type = Incidents.TYPES.stream().filter(each -> nameOf(each).equals(name)).findAny()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "GET /incidents lists them."));
        incidents.provoke(type);
        return Map.of("expect", type.name(), "at", "/actuator/runtime");
    }

    @GetMapping("/incidents/slow-service")
    void slowService() {
        incidents.linger();
    }

    @GetMapping("/incidents/unavailable")
    ResponseEntity<Void> unavailable() {
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE).build();
    }

    /** Nothing ends this request early, not even a shutdown. Only one is admitted at a time. */
    @GetMapping("/incidents/stuck-request")
    void stuckRequest() {
        incidents.ignoreEverything();
    }

    private static String nameOf(Finding.Type type) {
        return type.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
