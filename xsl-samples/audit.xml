<?xml version="1.0" encoding="UTF-8"?>
<audit site="Harbour data centre" date="2025-03-14">
  <host id="h1" name="web1.example.org" policy="staff">
    <system name="Debian" release="12.5" uptime="10186011"/>
    <disk mount="/" size="21474836480" used="15032385536"/>
    <disk mount="/var" size="858993459200" used="335007449088"/>
    <services>
      <service name="ssh" port="22" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="nginx" port="443" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="metrics" port="9100" protocol="tcp" bind="127.0.0.1"/>
    </services>
    <packages>
      <package name="openssl" version="4.8.1"/>
      <package name="less" version="7.12.1" available="7.12.2"/>
      <package name="bash" version="5.8.1" available="5.8.2"/>
    </packages>
  </host>
  <host id="h2" name="web2.example.org" policy="staff">
    <system name="Debian" release="12.5" uptime="3571920"/>
    <disk mount="/" size="214748364800" used="100931731456"/>
    <disk mount="/var" size="21474836480" used="11381663334"/>
    <services>
      <service name="ssh" port="22" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="nginx" port="443" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="metrics" port="9100" protocol="tcp" bind="127.0.0.1"/>
    </services>
    <packages>
      <package name="less" version="2.4.1" available="2.4.2"/>
      <package name="sudo" version="7.11.1"/>
      <package name="curl" version="7.5.1" available="7.5.2"/>
    </packages>
  </host>
  <host id="h3" name="db1.example.org" policy="staff">
    <system name="Debian" release="12.8" uptime="11330348"/>
    <disk mount="/" size="858993459200" used="721554505728"/>
    <disk mount="/var" size="53687091200" used="22548578304"/>
    <services>
      <service name="ssh" port="22" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="postgres" port="5432" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="metrics" port="9100" protocol="tcp" bind="127.0.0.1"/>
    </services>
    <packages>
      <package name="curl" version="1.8.1"/>
      <package name="tzdata" version="1.4.1"/>
      <package name="sudo" version="3.12.1"/>
    </packages>
  </host>
  <host id="h4" name="mail.example.org" policy="staff">
    <system name="Debian" release="12.7" uptime="14227055"/>
    <disk mount="/" size="214748364800" used="161061273600"/>
    <disk mount="/var" size="858993459200" used="343597383680"/>
    <services>
      <service name="ssh" port="22" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="postfix" port="25" protocol="tcp" bind="0.0.0.0" tls="no"/>
      <service name="metrics" port="9100" protocol="tcp" bind="127.0.0.1"/>
    </services>
    <packages>
      <package name="curl" version="7.12.1" available="7.12.2"/>
      <package name="sudo" version="1.7.1"/>
      <package name="bash" version="3.8.1"/>
    </packages>
  </host>
  <host id="h5" name="backup.example.org" policy="service">
    <system name="Debian" release="12.7" uptime="11512911"/>
    <disk mount="/" size="53687091200" used="24159191040"/>
    <disk mount="/var" size="21474836480" used="15461882265"/>
    <services>
      <service name="ssh" port="22" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="rsync" port="873" protocol="tcp" bind="0.0.0.0" tls="no"/>
      <service name="metrics" port="9100" protocol="tcp" bind="127.0.0.1"/>
    </services>
    <packages>
      <package name="curl" version="3.2.1" available="3.2.2"/>
      <package name="bash" version="6.9.1" available="6.9.2"/>
      <package name="tzdata" version="5.3.1"/>
    </packages>
  </host>
  <host id="h6" name="build.example.org" policy="service">
    <system name="Debian" release="12.4" uptime="2076296"/>
    <disk mount="/" size="53687091200" used="29527900160"/>
    <disk mount="/var" size="53687091200" used="18790481920"/>
    <services>
      <service name="ssh" port="22" protocol="tcp" bind="0.0.0.0" tls="yes"/>
      <service name="git" port="9418" protocol="tcp" bind="0.0.0.0" tls="no"/>
      <service name="metrics" port="9100" protocol="tcp" bind="127.0.0.1"/>
    </services>
    <packages>
      <package name="sudo" version="4.0.1" available="4.0.2"/>
      <package name="curl" version="6.1.1"/>
      <package name="less" version="3.11.1"/>
    </packages>
  </host>
  <findings>
    <finding id="F101" host="h5" severity="high" score="8.1" since="2025-01-10">
      <summary>Backups travel in the clear</summary>
      <detail>The module in <path>/etc/rsyncd.conf</path> takes connections from any address.</detail>
      <remedy>Run it over SSH and close the port.</remedy>
    </finding>
    <finding id="F102" host="h3" severity="high" score="7.4" since="2025-02-11">
      <summary>Database trusts the whole subnet</summary>
      <detail><path>pg_hba.conf</path> asks for no password.</detail>
      <remedy>Require <command>scram-sha-256</command>.</remedy>
    </finding>
    <finding id="F103" host="h1" severity="medium" score="5.3" since="2025-01-12">
      <summary>Certificate ends within a month</summary>
      <detail>Renewal has failed since the last move.</detail>
      <remedy>Run <command>certbot renew</command> and read its log.</remedy>
    </finding>
    <finding id="F104" host="h4" severity="medium" score="4.8" since="2025-02-13">
      <summary>Mail is accepted without TLS</summary>
      <detail>Submission falls back to plain text.</detail>
      <remedy>Set the security level to <command>encrypt</command>.</remedy>
    </finding>
    <finding id="F105" host="h6" severity="low" score="2.6" since="2025-01-14">
      <summary>Old build folders fill the disk</summary>
      <detail>Nothing empties <path>/var/cache/builds</path>.</detail>
      <remedy>Add a weekly timer.</remedy>
    </finding>
  </findings>
  <policies>
    <policy id="door" name="Door code" length="4">
      <class name="digits" size="10"/>
    </policy>
    <policy id="staff" name="Staff accounts" length="14">
      <class name="lower" size="26"/>
      <class name="upper" size="26"/>
      <class name="digits" size="10"/>
    </policy>
    <policy id="service" name="Service accounts" length="64">
      <class name="lower" size="26"/>
      <class name="upper" size="26"/>
      <class name="digits" size="10"/>
      <class name="symbols" size="32"/>
    </policy>
  </policies>
</audit>
