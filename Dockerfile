FROM python:3.11-slim
WORKDIR /app
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --create-home edgeproof \
    && install -d -o edgeproof /home/edgeproof/.cache
USER edgeproof
WORKDIR /home/edgeproof
ENTRYPOINT ["edgeproof"]
CMD ["serve", "--host", "0.0.0.0"]
