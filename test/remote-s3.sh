#!/usr/bin/env bash
# Results travel through MinIO, with signed requests.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

put a.c 'int a(void) { return 1; }'
settle

mkdir -p "$TOP/s3/bucket"
port=$(free_port)
MINIO_ROOT_USER=cairn MINIO_ROOT_PASSWORD=se/cret+key MINIO_UPDATE=off MINIO_BROWSER=off HOME=$TOP \
  serve minio server --quiet --address "127.0.0.1:$port" "$TOP/s3"
endpoint=http://127.0.0.1:$port
is_ready() {
  python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' \
    "$endpoint/minio/health/cluster" 2>/dev/null
}
wait_until is_ready

export AWS_ACCESS_KEY_ID=cairn AWS_SECRET_ACCESS_KEY=se/cret+key AWS_ENDPOINT_URL=$endpoint
export CAIRN_REMOTE="s3://bucket/team/one timeout=20s"
travels clang-22 -c a.c
[[ -d $TOP/s3/bucket/team/one ]] || fail "nothing is under the prefix"

AWS_SECRET_ACCESS_KEY=wrong
suffers refused clang-22 -c a.c
CAIRN_REMOTE="s3://cairn:se%2Fcret+key@bucket/team/one endpoint=$endpoint timeout=20s"
remote_hit clang-22 -c a.c
CAIRN_REMOTE="s3://cairn:se%2Fcret+key@absent endpoint=$endpoint timeout=20s"
suffers server_error clang-22 -c a.c
