"""The words and vendors' marks that name the cause of a wall. A `_` is a space."""

import re
from functools import cache

from webquery.records.signs.folding import folded

_WORD = re.compile(r"[a-z]+")

CHALLENGE = """
    just_a_moment checking_your_browser checking_if_the_site verify_you_are verify_that_you
    verifying_you_are verifying_your_browser are_you_a_robot are_you_human are_you_a_human
    not_a_robot not_a_bot you_are_human you're_human you_are_a_human verification_required
    being_verified human_verification bot_verification security_check browser_check
    attention_required unusual_traffic automated_requests automated_access automated_queries
    pardon_our_interruption press_&_hold press_and_hold robot_check ddos_protection
    complete_the_captcha solve_the_captcha enter_the_characters one_more_step cookies_to_continue
    you_are_now_in_line kein_roboter ein_mensch_sind sicherheitsüberprüfung sicherheitsabfrage
    browser_wird_überprüft einen_moment pas_un_robot êtes_humain êtes_un_humain
    vérification_de_sécurité un_instant un_robot eres_humano un_momento verificación_de_seguridad
    um_robô é_humano um_momento essere_umano geen_robot even_geduld en_robot ole_robotti
    jesteś_robotem nejste_robot nie_ste_robot nem_robot sunteți_robot niste_robot не_робот вы_робот
    проверка_браузера сте_робот είστε_ρομπότ robot_olmadığ bukan_robot không_phải_là_robot
    لست_روبوت ربات_نیستید לא_רובוט रोबोट_नहीं ไม่ใช่หุ่นยนต์ 人机验证 安全验证 请完成验证 安全驗證
    ロボットではあ 人間であること 로봇이_아 보안_확인
"""
DENIAL = """
    access_denied request_blocked been_blocked request_was_rejected request_rejected
    request_unsuccessful too_many_requests rate_limit_exceeded zugriff_verweigert zu_viele_anfragen
    accès_refusé trop_de_requêtes acceso_denegado acesso_negado accesso_negato toegang_geweigerd
    åtkomst_nekad adgang_nægtet odmowa_dostępu доступ_запрещ доступ_ограничен доступ_заборонено
    erişim_engellendi akses_ditolak 访问被拒绝 访问过于频繁 アクセスが拒否 접근이_거부
"""
MAINTENANCE = """
    down_for_maintenance under_maintenance undergoing_maintenance scheduled_maintenance
    performing_maintenance closed_for_maintenance some_maintenance site_maintenance
    maintenance_in_progress in_maintenance_mode we'll_be_back be_back_soon be_back_shortly
    be_right_back back_online_soon temporarily_offline temporarily_down service_unavailable
    site_is_currently_unavailable site_is_offline technical_difficulties
    error_establishing_a_database wartungsarbeiten wartungsmodus gleich_wieder_da bald_wieder_da
    bald_zurück en_maintenance maintenance_en_cours en_mantenimiento volvemos_pronto
    volveremos_pronto em_manutenção en_manteniment in_manutenzione in_onderhoud wegens_onderhoud
    onderhoudswerkzaamheden underhåll_pågår underhållsarbete under_vedligehold under_vedlikehold
    huoltokatko huoltotauko przerwa_techniczna prace_konserwacyjne prace_serwisowe probíhá_údržba
    prebieha_údržba karbantartás_alatt karbantartás_miatt în_mentenanță održavanje_u_tijeku
    vzdrževalna_dela технические_работы техническом_обслуживании технічні_роботи υπό_συντήρηση
    bakım_çalışması bakımdayız hooldustööd tehniskie_darbi techniniai_darbai dalam_pemeliharaan
    dalam_perbaikan đang_bảo_trì تحت_الصيانة قيد_الصيانة در_دست_تعمیر בתחזוקה עבודות_תחזוקה
    रखरखाव_के_लिए রক্ষণাবেক্ষণ_চলছে ปิดปรับปรุง 维护中 系统维护 正在维护 維護中 系統維護
    メンテナンス中 점검_중 점검중 시스템_점검
"""
UNAVAILABLE = """
    temporarily_unavailable vorübergehend_nicht temporairement_indisponible
    momentanément_indisponible temporalmente_no_disponible temporariamente_indisponível
    temporaneamente_non tijdelijk_niet временно_недоступ тимчасово_недоступ временно_недостъп
"""
"""Said of a site that is down, and as well of a product that is out of stock."""
UPKEEP = """
    maintenance maintenance_mode wartung mantenimiento manutenção manteniment manutenzione
    onderhoud underhåll vedligeholdelse vedlikehold huolto viðhald konserwacja údržba karbantartás
    mentenanță održavanje vzdrževanje обслуживание профилактика συντήρηση bakım hooldus apkope
    priežiūra pemeliharaan bảo_trì صيانة تعمیر תחזוקה रखरखाव রক্ষণাবেক্ষণ ปรับปรุง 维护 維護
    メンテナンス 점검
"""
"""These tell only as a page's whole headline, or where it has none."""
LOGIN = """
    login log_in log-in logon log_on signin sign_in sign-in sign_on anmeld einlogg connexion
    connecter identifi iniciar_sesi inicia_sesi iniciar-sesi acceder acceso ingresar entrar accedi
    accesso inlogg aanmeld logga_in logga-in log_ind log-ind logg_inn logg-inn kirjaudu innskr
    zaloguj logowanie přihl prihl bejelentkez belépés autentific prijav войти вход авториз увійти
    вхід σύνδεση giriş giris logi_sisse pieslēg prisijung masuk đăng_nhập dang-nhap تسجيل_الدخول
    ورود התחבר כניסה लॉग_इन लॉगिन লগইন เข้าสู่ระบบ 登录 登入 登錄 ログイン 로그인
"""
ACCOUNT = """
    logout log_out log-out logoff signout sign_out sign-out signup sign_up sign-up regist
    createaccount create_account create_an_account passwor abmeld inscri déconnex регистрац 注册
    登録 회원가입
"""
PLEASE_SIGN_IN = "please_log_in please_login please_sign_in bitte_anmelden bitte_melden_sie"
"""Said by a wall, and as well beside a price."""
SIGN_IN_FIRST = """
    log_in_to_continue login_to_continue sign_in_to_continue must_be_logged_in must_be_signed_in
    must_log_in must_sign_in need_to_log_in need_to_sign_in need_to_be_logged_in login_required
    must_login need_to_login have_to_log_in have_to_login have_to_sign_in have_to_be_logged_in
    sign_in_required authentication_required session_has_expired session_expired session_timed_out
    anmeldung_erforderlich sitzung_ist_abgelaufen sitzung_abgelaufen session_a_expiré
    session_expirée connexion_requise sesión_ha_expirado sesión_ha_caducado sessão_expirou
    sessione_scaduta sessie_is_verlopen sesja_wygasła сессия_истекла требуется_авторизация 请先登录
    ログインが必要 로그인이_필요
"""
VENDORS = {
    "Cloudflare": ("_cf_chl_opt", "cf-browser-verification", "/challenge-platform/h/"),
    "DataDome": ("captcha-delivery.com",),
    "HUMAN": ("px-captcha",),
    "Imperva": ("_incapsula_resource?cwudnsai", "incapsula incident"),
    "AWS WAF": ("awswafintegration", "gokuprops"),
    "Akamai": ("sec-if-cpt-container", "bm-verify"),
    "Anubis": ("anubis_challenge",),
    "DDoS-Guard": ("/.well-known/ddos-guard/",),
    "Sucuri": ("sucuri_cloudproxy_js",),
    "Vercel": ("vercel security checkpoint",),
}
"""What only a vendor's challenge holds, and not the pages that it lets through."""


def says(words: str, text: str) -> bool:
    """Tell whether text holds a phrase of one of the lists above."""
    plain = " ".join(folded(text).replace("’", "'").replace("_", " ").split())
    if not plain.isascii():
        return any(map(plain.__contains__, phrases(words)))
    # Every page of a crawl passes here, so only the phrases that may begin in it are tried.
    stems, by_first_word = _ascii_phrases(words)
    begun = by_first_word.keys() & _WORD.findall(plain)
    tried = (*stems, *(phrase for word in begun for phrase in by_first_word[word]))
    return any(map(plain.__contains__, tried))


@cache
def phrases(words: str) -> tuple[str, ...]:
    return tuple(phrase.replace("_", " ") for phrase in folded(words).split())


@cache
def _ascii_phrases(words: str) -> tuple[list[str], dict[str, list[str]]]:
    stems, by_first_word = [], dict[str, list[str]]()
    for phrase in filter(str.isascii, phrases(words)):
        if phrase.isalpha():
            stems.append(phrase)
        else:
            by_first_word.setdefault(_WORD.findall(phrase)[0], []).append(phrase)
    return stems, by_first_word
