FROM scratch
COPY visits /visits
ENTRYPOINT ["/visits"]
