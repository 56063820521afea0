#pragma once

// The milliseconds in a flag's value, such as 500ms, 1.5 s, 5min or 1h30m. A bare number is
// seconds. Calls fail() if the text is not a duration.
double duration_ms(const char *flag, const char *text);

// The same, but it cannot be 0.
double window_length_ms(const char *flag, const char *text);
