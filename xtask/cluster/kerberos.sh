# shellcheck shell=bash disable=SC2154 # `cluster` sources this, and has the variables.
# The services `kdc`, `tls` and `kerberos` of the test cluster. See README.md.

realm=HOWDAH.TEST
keytab=$dir/kdc/all.keytab

start_kdc() {
  local kdc=$dir/kdc user
  alive 0-kdc && return
  mkdir -p "$kdc"
  printf '%s\n' "kdc.bind.address=$lo" "kdc.port=$((base + 11))" org.name=HOWDAH org.domain=TEST \
    min.ticket.lifetime=1 >"$kdc/settings"
  JAVA_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' daemon 0-kdc \
    org.apache.hadoop.minikdc.MiniKdc "$kdc" "$kdc/settings" "$keytab" hadoop/localhost HTTP/localhost operator stranger
  await 0-kdc 'with principals'
  sed -i '/^\[libdefaults\]/a dns_lookup_kdc = false\ndns_canonicalize_hostname = false\nqualify_shortname = ""' "$kdc/krb5.conf"
  for user in hadoop/localhost operator stranger; do
    KRB5_CONFIG=$kdc/krb5.conf kinit -c "FILE:$kdc/${user%/*}.tickets" -kt "$keytab" "$user"
  done
  # A server puts its canonical name into its principal, and that must not depend on the machine.
  echo "$lo localhost $(uname -n)" >"$kdc/hosts"
  printf '"%s"\n' "-Djava.security.krb5.conf=$kdc/krb5.conf" "-Djdk.net.hosts.file=$kdc/hosts" >"$dir/jvm.options"
  add core hadoop.http.authentication.{type=kerberos,"kerberos.principal=HTTP/localhost@$realm","kerberos.keytab=$keytab"}
}

make_certificates() (
  [[ -d $dir/tls ]] && return
  mkdir "$dir/tls" && cd "$dir/tls" || exit
  exec 2>>"$dir/logs/tls.log"
  local name
  for name in ca other-ca; do
    openssl req -x509 -newkey rsa:2048 -nodes -subj "/CN=Howdah test $name" -keyout $name.key -out $name.pem
  done
  openssl req -newkey rsa:2048 -nodes -subj /CN=localhost -keyout server.key -out server.csr
  for name in server:30 expired:0; do
    openssl x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial "1${name#*:}" -days "${name#*:}" \
      -extfile <(echo subjectAltName=DNS:localhost) |
      openssl pkcs12 -export -inkey server.key -passout pass:testing -out "${name%:*}.p12"
  done
  keytool -importcert -noprompt -file ca.pem -keystore ca.jks -storetype JKS -storepass testing
  settings ssl-server ssl.server.keystore.{"location=$PWD/server.p12",type=pkcs12,password=testing,keypassword=testing}
  settings ssl-client ssl.client.truststore.{"location=$PWD/ca.jks",password=testing}
)

secure_hdfs_and_hbase() {
  local login=("kerberos.principal=hadoop/_HOST@$realm" "keytab.file=$keytab") role
  grep -q hadoop.rpc.protection "$dir/conf/core-site.xml" && return
  add core hadoop.security.authentication=kerberos hadoop.rpc.protection=privacy \
    hadoop.security.group.mapping=org.apache.hadoop.security.NullGroupsMapping hadoop.proxyuser.hadoop.{hosts,users}=\*
  for role in namenode datanode; do add hdfs "${login[@]/#/dfs.$role.}"; done
  add hdfs dfs.block.access.token.enable=true dfs.data.transfer.protection=privacy dfs.cluster.administrators=operator \
    dfs.datanode.hostname=localhost dfs.http.policy=HTTPS_ONLY \
    "dfs.namenode.https-address=localhost:$((base + 1))" "dfs.datanode.https.address=$lo:0"
  for role in master regionserver thrift; do add hbase "${login[@]/#/hbase.$role.}"; done
  add hbase hbase.security.{authentication=kerberos,authorization=true} \
    hbase.coprocessor.{master,region}.classes=org.apache.hadoop.hbase.security.access.AccessController \
    hbase.thrift.{security.qop=privacy,"spnego.principal=HTTP/_HOST@$realm"}
}
